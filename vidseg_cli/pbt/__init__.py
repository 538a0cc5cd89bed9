"""The Probabilistic Boosting Tree (Tu, ICCV 2005): features, training and prediction."""
