"""What the terminal table and the browser table share."""
