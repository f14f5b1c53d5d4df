# The test for leaks needs a process of its own. In a heap that other tests have used, the size
# swings by more than a leak would add.
if (requireNamespace("tinytest", quietly = TRUE)) {
  tinytest::test_package("sbmstream", pattern = "^alone_")
}
