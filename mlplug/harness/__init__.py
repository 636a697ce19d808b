"""Runs studies: methods × data sets × splits × seeds, kept in a store."""
