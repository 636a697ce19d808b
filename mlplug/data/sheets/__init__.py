"""Tables that declare nothing: CSV, TSV, workbooks and pandas frames."""
