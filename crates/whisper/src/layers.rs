//! A transformer's layers as ONNX operators, with int8 weights.

use crate::Error;
use crate::config::HEAD;
use crate::onnx::Attribute::{Int, Ints};
use crate::onnx::{Attribute, Element, Graph};
use crate::weights::Weights;

/// A value in the graph, or why its weights could not be read.
type Value = Result<String, Error>;

pub(crate) struct Layers<'a> {
    pub graph: Graph,
    pub weights: &'a Weights,
    pub rows: Rows,
}

/// How many rows a graph usually runs on.
#[derive(PartialEq)]
pub(crate) enum Rows {
    /// An operator costs little more than calling it.
    Few,
    /// Each pass over the input counts.
    Many,
}

impl Layers<'_> {
    pub fn add(&mut self, a: &str, b: &str) -> String {
        self.graph.op("Add", &[a, b], &[])
    }

    pub fn gelu(&mut self, x: &str) -> String {
        self.graph.op("Gelu", &[x], &[])
    }

    fn parameter(&mut self, name: &str) -> Value {
        let array = self.weights.read(name)?;
        Ok(self.graph.floats(&array.shape, &array.values))
    }

    /// An operator that takes a float weight and bias.
    pub fn affine(&mut self, kind: &str, x: &str, name: &str, attributes: &[Attribute]) -> Value {
        let (weight, bias) = (self.parameter(&format!("{name}.weight"))?, self.parameter(&format!("{name}.bias"))?);
        Ok(self.graph.op(kind, &[x, &weight, &bias], attributes))
    }

    pub fn norm(&mut self, x: &str, name: &str) -> Value {
        if self.rows == Rows::Few {
            return self.affine("LayerNormalization", x, name, &[]);
        }
        // ONNX Runtime 1.28 normalises one value at a time. These steps, which it does not fuse, are three times as fast.
        let (weight, bias) = (self.parameter(&format!("{name}.weight"))?, self.parameter(&format!("{name}.bias"))?);
        let graph = &mut self.graph;
        let (last_axis, epsilon) = (graph.ints(&[-1]), graph.floats(&[], &[1e-5]));
        let mut op = |kind, inputs: &[&str]| graph.op(kind, inputs, &[]);
        let mean = op("ReduceMean", &[x, &last_axis]);
        let centred = op("Sub", &[x, &mean]);
        let squares = op("Mul", &[&centred, &centred]);
        let variance = op("ReduceMean", &[&squares, &last_axis]);
        let variance = op("Add", &[&variance, &epsilon]);
        let deviation = op("Sqrt", &[&variance]);
        let scale = op("Reciprocal", &[&deviation]);
        let normed = op("Mul", &[&centred, &scale]);
        let weighted = op("Mul", &[&normed, &weight]);
        Ok(op("Add", &[&weighted, &bias]))
    }

    pub fn embed(&mut self, indices: &str, name: &str) -> Value {
        let table = self.parameter(&format!("{name}.weight"))?;
        Ok(self.graph.op("Gather", &[&table, indices], &[]))
    }

    /// One int8 product for all of `names`, their outputs side by side.
    pub fn linear(&mut self, x: &str, names: &[String]) -> Value {
        let (mut matrix, mut bias, mut width) = (Vec::new(), Vec::new(), 1);
        for name in names {
            let values;
            (values, width) = self.weights.read_matrix(&format!("{name}.weight"))?;
            matrix = if matrix.is_empty() { values } else { [matrix, values].concat() };
            if self.weights.has(&format!("{name}.bias")) {
                bias.extend(self.weights.read(&format!("{name}.bias"))?.values);
            }
            bias.resize(matrix.len() / width, 0.0);
        }
        let (bytes, scales) = quantise_transposed(&matrix, width);
        let matrix = self.graph.constant(Element::I8, &[width, scales.len()], bytes);
        let [scales, bias] = [scales, bias].map(|values| self.graph.floats(&[values.len()], &values));
        if self.rows == Rows::Many && !names.iter().any(|name| name.ends_with("fc2")) {
            return Ok(self.graph.op("DynamicQuantizeMatMul", &[x, &matrix, &scales, "", &bias], &[]));
        }
        // The operator rounds its whole input on one scale, and a few rows are far larger than the others.
        // Levelling them first halves the error in the logits. With many rows, only `fc2` is worth the time.
        let last_axis = self.graph.ints(&[-1]);
        let size = self.graph.op("Abs", &[x], &[]);
        let peak = self.graph.op("ReduceMax", &[&size, &last_axis], &[]);
        let least = self.graph.floats(&[], &[1e-6]);
        let peak = self.add(&peak, &least);
        let levelled = self.graph.op("Div", &[x, &peak], &[]);
        let product = self.graph.op("DynamicQuantizeMatMul", &[&levelled, &matrix, &scales], &[]);
        let product = self.graph.op("Mul", &[&product, &peak], &[]);
        Ok(self.add(&product, &bias))
    }

    /// The queries, keys and values of a layer's self-attention.
    pub fn self_attention_inputs(&mut self, x: &str, layer: &str) -> Result<[String; 3], Error> {
        let x = self.norm(x, &format!("{layer}.self_attn_layer_norm"))?;
        let fused = self.linear(&x, &["q", "k", "v"].map(|part| format!("{layer}.self_attn.{part}_proj")))?;
        Ok(self.graph.op_with_outputs("Split", &[&fused], &[Int("axis", -1), Int("num_outputs", 3)]))
    }

    /// Adds the projection `name` of `update` to `x`.
    pub fn residual(&mut self, x: &str, update: &str, name: String) -> Value {
        let projected = self.linear(update, &[name])?;
        Ok(self.add(x, &projected))
    }

    pub fn feed_forward(&mut self, x: &str, layer: &str) -> Value {
        let normed = self.norm(x, &format!("{layer}.final_layer_norm"))?;
        let hidden = self.linear(&normed, &[format!("{layer}.fc1")])?;
        let hidden = self.gelu(&hidden);
        self.residual(x, &hidden, format!("{layer}.fc2"))
    }

    /// Splits the last axis into heads, and orders the axes `[batch, row, head, channel]` by `order`.
    pub fn heads(&mut self, x: &str, order: &'static [i64]) -> String {
        let shape = self.graph.ints(&[0, 0, -1, HEAD as i64]);
        let split = self.graph.op("Reshape", &[x, &shape], &[]);
        self.graph.op("Transpose", &[&split], &[Ints("perm", order)])
    }
}

/// The finest scale at which no two neighbours in `row` add up to more than 128 steps.
///
/// Processors without VNNI sum each pair of byte products in 16 bits, which then cannot overflow: 255 × 128 < 2¹⁵.
/// It keeps about half a bit more than rounding every weight to 7 bits would.
fn scale_of(row: &[f32]) -> f32 {
    let reach = |&[a, b]: &[f32; 2]| a.abs().max(b.abs()).max((a + b).abs());
    row.as_chunks().0.iter().map(reach).fold(1e-9, f32::max) / 127.0
}

fn to_int8(steps: f32) -> u8 {
    (steps + 0.5f32.copysign(steps)) as i8 as u8
}

/// Rounds a matrix with a row per output into one with a column per output, and gives each output's scale.
fn quantise_transposed(matrix: &[f32], width: usize) -> (Vec<u8>, Vec<f32>) {
    let scales: Vec<f32> = matrix.chunks_exact(width).map(scale_of).collect();
    let mut bytes = vec![0; width * scales.len()];
    // A band of rows at a time, so that what is read and written stays in the cache.
    const BAND: usize = 16;
    for (band, (rows, band_scales)) in matrix.chunks(BAND * width).zip(scales.chunks(BAND)).enumerate() {
        for (input, column) in bytes.chunks_exact_mut(scales.len()).enumerate() {
            for ((byte, row), scale) in column[band * BAND..].iter_mut().zip(rows.chunks_exact(width)).zip(band_scales)
            {
                *byte = to_int8(row[input] / scale);
            }
        }
    }
    (bytes, scales)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rounded_weights_are_close_and_cannot_overflow_sixteen_bits() {
        let (outputs, width) = (37, 64);
        let matrix: Vec<f32> = (0..outputs * width).map(|i| (i as f32 * 0.37).sin() * (1 + i / width) as f32).collect();
        let (bytes, scales) = quantise_transposed(&matrix, width);
        for (output, scale) in scales.iter().enumerate() {
            let steps: Vec<i32> = (0..width).map(|input| i32::from(bytes[input * outputs + output] as i8)).collect();
            for (&step, weight) in steps.iter().zip(&matrix[output * width..]) {
                assert!((step as f32 * scale - weight).abs() <= scale * 0.501);
            }
            assert!(steps.chunks(2).all(|pair| (255 * (pair[0] + pair[1])).abs() <= i32::from(i16::MAX)));
        }
    }
}
