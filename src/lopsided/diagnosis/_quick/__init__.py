"""The quick out-of-fold model, which serves the guards and the diagnosis.

It sees ranks, of rows and columns in an order that their content sets. So no unit, spelling or
order of the table changes what it finds.
"""
