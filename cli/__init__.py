"""What people touch: commands, the terminal table, the browser table and reports."""
