// The page, from top to bottom.

showAnswer();
showLevels();
showChoice();
showTrace();
showCertainty();
showDiagnostics();
showCommand();
