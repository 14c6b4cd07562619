//! Whisper on ONNX Runtime.
