"""Linear prediction and its cepstrum, for many frames at once."""

import numpy as np


def predictor(frames: np.ndarray, order: int) -> tuple[np.ndarray, np.ndarray]:
    """Each frame's filter coefficients (1, a1, ...) and error energy, by Levinson's recursion."""
    frames = frames.astype(float)
    size = frames.shape[1]
    lags = [np.vecdot(frames[:, : size - lag], frames[:, lag:]) for lag in range(order + 1)]
    correlation = np.column_stack(lags)
    # A trace of white noise keeps the filters of pure tones and silence stable.
    error = correlation[:, 0] * (1 + 1e-9) + 1e-20
    polynomial = np.zeros_like(correlation)
    polynomial[:, 0] = 1
    for step in range(1, order + 1):
        reflection = -np.vecdot(polynomial[:, :step], correlation[:, step:0:-1]) / error
        polynomial[:, 1 : step + 1] += reflection[:, None] * polynomial[:, step - 1 :: -1]
        error *= 1 - reflection**2
    return polynomial, error


def predictor_cepstrum(polynomial: np.ndarray, error: np.ndarray) -> np.ndarray:
    """The logarithm of the error, then the cepstrum of the all-pole filter."""
    cepstrum = np.empty_like(polynomial)
    cepstrum[:, 0] = np.log(error)
    for n in range(1, polynomial.shape[1]):
        earlier = np.vecdot(cepstrum[:, 1:n] * np.arange(1, n), polynomial[:, n - 1 : 0 : -1])
        cepstrum[:, n] = -polynomial[:, n] - earlier / n
    return cepstrum
