"""What a skilled user would write without mrlab: a module for each approach, a function for each job.

A rival reads the raw input, computes the whole answer with every core that its library uses, and returns it under
mrlab's column names. It imports nothing of mrlab's, and need not sort its rows.
"""
