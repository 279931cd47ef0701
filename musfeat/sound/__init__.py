"""Signal processing on blocks of samples. Times are in seconds and frequencies in hertz."""
