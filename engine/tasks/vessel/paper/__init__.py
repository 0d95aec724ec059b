"""The paper's method, `dnn-kmeans`; its baseline, `dnn-kmeans++`; and a convolutional rival, `cnn`."""
