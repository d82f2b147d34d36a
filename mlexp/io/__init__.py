"""Files, bytes and text, whatever they hold."""
