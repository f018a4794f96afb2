"""Tables, plots and the results page, made from the cells' JSON alone."""
