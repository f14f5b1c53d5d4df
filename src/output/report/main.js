// The page, from top to bottom.

readTree();
readNodes();
showAnswer();
listenForTips();
listenToToolbar();
listenToMap();
followAddress();
showCovariates();
showAttributes();
showCertainty();
showScores();
showChoice();
showTrace();
showDiagnostics();
showCommand();
showContents();
