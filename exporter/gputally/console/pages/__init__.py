"""Each subject has a module, and a page is a function of a `ConsoleView`."""
