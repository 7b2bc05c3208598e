"""Bytes, both ways: Kafka reads what ksim exports, and writes the samples that ksim's tests read."""
