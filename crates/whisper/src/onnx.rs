//! Writes ONNX models: the few messages of `onnx.proto` that an inference graph needs.

use prost::Message;

/// The operators that come from ONNX Runtime's own domain.
const CONTRIB: [&str; 3] = ["DynamicQuantizeMatMul", "Gelu", "MultiHeadAttention"];
const CONTRIB_DOMAIN: &str = "com.microsoft";

/// `TensorProto.DataType`.
#[derive(Clone, Copy)]
pub(crate) enum Element {
    F32 = 1,
    I8 = 3,
    I64 = 7,
}

pub(crate) enum Attribute {
    Int(&'static str, i64),
    Ints(&'static str, &'static [i64]),
}

/// A graph under construction. Values go by name, and the empty name is an optional input left out.
#[derive(Default)]
pub(crate) struct Graph(GraphProto);

impl Graph {
    pub fn input(&mut self, element: Element) -> String {
        let name = format!("in{}", self.0.input.len());
        self.0.input.push(value_info(&name, element));
        name
    }

    pub fn output(&mut self, name: &str) {
        self.0.output.push(value_info(name, Element::F32));
    }

    pub fn constant(&mut self, element: Element, shape: &[usize], raw_data: Vec<u8>) -> String {
        let name = format!("c{}", self.0.initializer.len());
        let dims = shape.iter().map(|&length| length as i64).collect();
        self.0.initializer.push(TensorProto { dims, data_type: element as i32, name: name.clone(), raw_data });
        name
    }

    pub fn floats(&mut self, shape: &[usize], values: &[f32]) -> String {
        self.constant(Element::F32, shape, values.iter().flat_map(|value| value.to_le_bytes()).collect())
    }

    pub fn ints(&mut self, values: &[i64]) -> String {
        self.constant(Element::I64, &[values.len()], values.iter().flat_map(|value| value.to_le_bytes()).collect())
    }

    pub fn op(&mut self, kind: &str, inputs: &[&str], attributes: &[Attribute]) -> String {
        let [output] = self.op_with_outputs(kind, inputs, attributes);
        output
    }

    pub fn op_with_outputs<const N: usize>(
        &mut self,
        kind: &str,
        inputs: &[&str],
        attributes: &[Attribute],
    ) -> [String; N] {
        let outputs = std::array::from_fn(|i| format!("n{}_{i}", self.0.node.len()));
        let attribute = attributes.iter().map(|attribute| match *attribute {
            Attribute::Int(name, i) => AttributeProto { name: name.into(), i: Some(i), ints: vec![], kind: 2 },
            Attribute::Ints(name, ints) => AttributeProto { name: name.into(), i: None, ints: ints.into(), kind: 7 },
        });
        self.0.node.push(NodeProto {
            input: inputs.iter().map(|&name| name.into()).collect(),
            output: outputs.to_vec(),
            op_type: kind.into(),
            attribute: attribute.collect(),
            domain: if CONTRIB.contains(&kind) { CONTRIB_DOMAIN.into() } else { String::new() },
        });
        outputs
    }

    /// The bytes of an `.onnx` file.
    pub fn finish(self) -> Vec<u8> {
        let opsets = [("", 18), (CONTRIB_DOMAIN, 1)];
        let opset_import = opsets.map(|(domain, version)| OperatorSetIdProto { domain: domain.into(), version }).into();
        ModelProto { ir_version: 10, graph: Some(GraphProto { name: "whisper".into(), ..self.0 }), opset_import }
            .encode_to_vec()
    }
}

fn value_info(name: &str, element: Element) -> ValueInfoProto {
    let tensor_type = Some(TensorTypeProto { elem_type: element as i32 });
    ValueInfoProto { name: name.into(), kind: Some(TypeProto { tensor_type }) }
}

#[derive(Message)]
struct ModelProto {
    #[prost(int64, tag = "1")]
    ir_version: i64,
    #[prost(message, optional, tag = "7")]
    graph: Option<GraphProto>,
    #[prost(message, repeated, tag = "8")]
    opset_import: Vec<OperatorSetIdProto>,
}

#[derive(Message)]
struct OperatorSetIdProto {
    #[prost(string, tag = "1")]
    domain: String,
    #[prost(int64, tag = "2")]
    version: i64,
}

#[derive(Message)]
struct GraphProto {
    #[prost(message, repeated, tag = "1")]
    node: Vec<NodeProto>,
    #[prost(string, tag = "2")]
    name: String,
    #[prost(message, repeated, tag = "5")]
    initializer: Vec<TensorProto>,
    #[prost(message, repeated, tag = "11")]
    input: Vec<ValueInfoProto>,
    #[prost(message, repeated, tag = "12")]
    output: Vec<ValueInfoProto>,
}

#[derive(Message)]
struct NodeProto {
    #[prost(string, repeated, tag = "1")]
    input: Vec<String>,
    #[prost(string, repeated, tag = "2")]
    output: Vec<String>,
    #[prost(string, tag = "4")]
    op_type: String,
    #[prost(message, repeated, tag = "5")]
    attribute: Vec<AttributeProto>,
    #[prost(string, tag = "7")]
    domain: String,
}

#[derive(Message)]
struct AttributeProto {
    #[prost(string, tag = "1")]
    name: String,
    #[prost(int64, optional, tag = "3")]
    i: Option<i64>,
    #[prost(int64, repeated, tag = "8")]
    ints: Vec<i64>,
    #[prost(int32, tag = "20")]
    kind: i32,
}

#[derive(Message)]
struct TensorProto {
    #[prost(int64, repeated, tag = "1")]
    dims: Vec<i64>,
    #[prost(int32, tag = "2")]
    data_type: i32,
    #[prost(string, tag = "8")]
    name: String,
    #[prost(bytes = "vec", tag = "9")]
    raw_data: Vec<u8>,
}

#[derive(Message)]
struct ValueInfoProto {
    #[prost(string, tag = "1")]
    name: String,
    #[prost(message, optional, tag = "2")]
    kind: Option<TypeProto>,
}

#[derive(Message)]
struct TypeProto {
    #[prost(message, optional, tag = "1")]
    tensor_type: Option<TensorTypeProto>,
}

#[derive(Message)]
struct TensorTypeProto {
    #[prost(int32, tag = "1")]
    elem_type: i32,
}
