"""`python -m keras_steg` is `keras-steg`."""

from keras_steg.cli.main import main

main()
