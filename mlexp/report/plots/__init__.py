"""Draws the figures. matplotlib loads only once there is something to draw."""
