"""Recorded series: the values of places as time goes by."""
