"""Runs an unedited training script as a case. It needs only the standard library of Python 3.9."""
