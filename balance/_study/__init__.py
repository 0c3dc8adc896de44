"""What a designer asks for, and the settings that it comes to."""
