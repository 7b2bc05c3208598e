"""Runs scenario files on real Kafka and on ksim, and compares them. See docs/fidelity.md."""
