"""The page of `balance open`: its server, the process that plays for it, and what the browser runs."""
