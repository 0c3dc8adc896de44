"""One whole report for each kind of result."""
