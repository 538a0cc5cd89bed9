"""A higher-order CRF (Cheng and Ahuja, 2012): frames in, region tubes out."""
