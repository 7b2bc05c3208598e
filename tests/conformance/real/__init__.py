"""Runs a scenario on real Kafka."""
