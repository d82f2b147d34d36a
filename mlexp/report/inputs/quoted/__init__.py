"""CSV files of figures typed in from papers. docs/reports.md shows the layouts."""
