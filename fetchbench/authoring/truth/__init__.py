"""Reading the truth of a page set: from a browser, or from a page that a person saved."""
