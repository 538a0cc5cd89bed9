"""Video Graph-Shifts (Chen and Corso, 2011): class scores in, steady label maps out."""
