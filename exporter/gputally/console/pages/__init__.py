"""One module for each subject. A page is a pure function of a View."""
