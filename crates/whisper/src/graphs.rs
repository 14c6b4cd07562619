//! Whisper's encoder and decoder as ONNX graphs. Inputs and outputs go by position, in the order given here.

use crate::Error;
use crate::config::{Config, HEAD};
use crate::layers::{Layers, Rows};
use crate::onnx::Attribute::{Int, Ints};
use crate::onnx::Element::{F32, I64};
use crate::onnx::Graph;
use crate::weights::Weights;

/// Changes whenever the graphs do, which makes cached ones out of date.
pub(crate) const VERSION: u32 = 3;

/// Encodes some frames, which also attend to the keys and values of other frames from an earlier run.
///
/// In: features `[1, mels, 2 × frames]`; which of those frames to encode; their positions; then for each encoder
/// layer the keys before and after them and the values before and after them, `[1, frames, width]`.
/// Out: each encoder layer's new keys and values, then each decoder layer's cross keys `[1, heads, frames, 64]` and
/// values `[1, heads, 64, frames]`.
pub(crate) fn encoder(weights: &Weights, config: &Config) -> Result<Vec<u8>, Error> {
    let mut l = Layers { graph: Graph::default(), weights, rows: Rows::Many };
    let [features, chosen, positions] = [F32, I64, I64].map(|element| l.graph.input(element));
    let x = l.affine("Conv", &features, "encoder.conv1", &[Ints("pads", &[1, 1])])?;
    let x = l.gelu(&x);
    let x = l.affine("Conv", &x, "encoder.conv2", &[Ints("pads", &[1, 1]), Ints("strides", &[2])])?;
    let x = l.gelu(&x);
    let x = l.graph.op("Transpose", &[&x], &[Ints("perm", &[0, 2, 1])]);
    let x = l.graph.op("Gather", &[&x, &chosen], &[Int("axis", 1)]);
    let positions = l.embed(&positions, "encoder.embed_positions")?;
    let mut x = l.add(&x, &positions);

    for layer in (0..config.shape.encoder_layers).map(|i| format!("encoder.layers.{i}")) {
        let [queries, keys, values] = l.self_attention_inputs(&x, &layer)?;
        let [keys, values] = [keys, values].map(|new| {
            l.graph.output(&new);
            let [before, after] = [F32, F32].map(|element| l.graph.input(element));
            l.graph.op("Concat", &[&before, &new, &after], &[Int("axis", 1)])
        });
        let heads = [Int("num_heads", config.heads() as i64)];
        let attended = l.graph.op("MultiHeadAttention", &[&queries, &keys, &values], &heads);
        x = l.residual(&x, &attended, format!("{layer}.self_attn.out_proj"))?;
        x = l.feed_forward(&x, &layer)?;
    }

    let x = l.norm(&x, "encoder.layer_norm")?;
    for i in 0..config.shape.decoder_layers {
        for (part, order) in [("k", &[0, 2, 1, 3]), ("v", &[0, 2, 3, 1])] {
            let projected = l.linear(&x, &[format!("decoder.layers.{i}.encoder_attn.{part}_proj")])?;
            let by_head = l.heads(&projected, order);
            l.graph.output(&by_head);
        }
    }
    Ok(l.graph.finish())
}

/// Runs rows of tokens, which may belong to several texts: the mask says what each row sees.
///
/// In: the tokens' embeddings `[1, rows, width]`; their positions; the mask `[1, 1, rows, past + rows]`; the rows to score; then for each
/// layer its past keys and values `[1, heads, past, 64]` and its cross keys and values.
/// Out: logits `[1, scored, vocabulary]`; the alignment heads' mean attention `[1, rows, frames]`; the grown past.
pub(crate) fn decoder(weights: &Weights, config: &Config) -> Result<Vec<u8>, Error> {
    let mut l = Layers { graph: Graph::default(), weights, rows: Rows::Few };
    let [tokens, positions, mask, scored] = [F32, I64, F32, I64].map(|element| l.graph.input(element));
    let positions = l.embed(&positions, "decoder.embed_positions")?;
    let mut x = l.add(&tokens, &positions);

    let (mut past, mut alignment) = (Vec::new(), Vec::new());
    for i in 0..config.shape.decoder_layers {
        let layer = format!("decoder.layers.{i}");
        let [past_keys, past_values, cross_keys, cross_values] = [F32; 4].map(|element| l.graph.input(element));
        let [queries, keys, values] = l.self_attention_inputs(&x, &layer)?;
        let [attended, keys, values] = l.graph.op_with_outputs(
            "MultiHeadAttention",
            &[&queries, &keys, &values, "", "", &mask, &past_keys, &past_values],
            &[Int("num_heads", config.heads() as i64)],
        );
        past.extend([keys, values]);
        x = l.residual(&x, &attended, format!("{layer}.self_attn.out_proj"))?;

        let attention = cross_attention(&mut l, &x, &cross_keys, &layer)?;
        let heads = config.generation.alignment_heads.iter().filter(|(at, _)| *at == i);
        let heads: Vec<i64> = heads.map(|&(_, head)| head).collect();
        if !heads.is_empty() {
            let heads = l.graph.ints(&heads);
            alignment.push(l.graph.op("Gather", &[&attention, &heads], &[Int("axis", 1)]));
        }
        let mixed = l.graph.op("MatMul", &[&cross_values, &attention], &[]);
        let mixed = l.graph.op("Transpose", &[&mixed], &[Ints("perm", &[0, 3, 1, 2])]);
        let shape = l.graph.ints(&[0, 0, -1]);
        let mixed = l.graph.op("Reshape", &[&mixed, &shape], &[]);
        x = l.residual(&x, &mixed, format!("{layer}.encoder_attn.out_proj"))?;
        x = l.feed_forward(&x, &layer)?;
    }

    let x = l.graph.op("Gather", &[&x, &scored], &[Int("axis", 1)]);
    let x = l.norm(&x, "decoder.layer_norm")?;
    let logits = l.linear(&x, &["decoder.embed_tokens".into()])?;
    let alignment: Vec<&str> = alignment.iter().map(String::as_str).collect();
    let alignment = l.graph.op("Concat", &alignment, &[Int("axis", 1)]);
    let head_axis = l.graph.ints(&[1]);
    let alignment = l.graph.op("ReduceMean", &[&alignment, &head_axis], &[Int("keepdims", 0)]);
    let alignment = l.graph.op("Transpose", &[&alignment], &[Ints("perm", &[0, 2, 1])]);
    for output in [logits, alignment].iter().chain(&past) {
        l.graph.output(output);
    }
    Ok(l.graph.finish())
}

/// How much each row attends to each frame: `[1, heads, frames, rows]`.
///
/// The keys, and later the values, go on the left of their product, because ONNX Runtime copies what is on the right.
fn cross_attention(l: &mut Layers, x: &str, keys: &str, layer: &str) -> Result<String, Error> {
    let normed = l.norm(x, &format!("{layer}.encoder_attn_layer_norm"))?;
    let queries = l.linear(&normed, &[format!("{layer}.encoder_attn.q_proj")])?;
    let scale = l.graph.floats(&[], &[(HEAD as f32).sqrt().recip()]);
    let queries = l.graph.op("Mul", &[&queries, &scale], &[]);
    let queries = l.heads(&queries, &[0, 2, 3, 1]);
    let scores = l.graph.op("MatMul", &[keys, &queries], &[]);
    Ok(l.graph.op("Softmax", &[&scores], &[Int("axis", 2)]))
}
