"""How a network is run: by torch on some device, or in int8 by ONNX Runtime on a CPU."""
