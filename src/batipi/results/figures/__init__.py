"""The figures of the report, each also fit for a paper."""
