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
showRuns();
showChanges();
showScores();
showChoice();
showTrace();
showDiagnostics();
showCommand();
showContents();
