"""One typed file for each public function: all that a command or a page may call."""
