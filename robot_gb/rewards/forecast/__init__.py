"""Forecasts of changing rewards: a Kalman filter at each place, on habits that all places share."""
