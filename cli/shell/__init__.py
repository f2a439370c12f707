"""What passes between a command and the shell: arguments, exit statuses, notes on standard error, and output files."""
