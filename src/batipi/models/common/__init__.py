"""What more than one model uses."""
