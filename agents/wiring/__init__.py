"""What joins the agents to the engine's arrays and to Mesa. No behaviour is decided here."""
