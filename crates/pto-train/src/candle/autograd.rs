use std::sync::{Arc, Once};

use candle_core::backprop::GradStore;
use candle_core::{DType, Device, ModuleT, Tensor, Var};
use candle_nn::{AdamW, Optimizer, ParamsAdamW};
use datasets::Input;
use pto_losses::Loss;
use pto_losses::candle::with_gradient;

use super::variables::Named;
use crate::backend::sample;
use crate::network::architecture::check_weight_count;
use crate::{Backend, Error, Result, Sample, batch_loss};

/// Trains a module that maps `(rows, encoding.width())` to `(rows, encoding.heads())`, in `f32`.
///
/// The rows of a batch's instances come one after another. A [`super::Network`] sees them apart.
#[derive(Debug)]
pub struct Autograd<M> {
    module: M,
    variables: Vec<Var>,
    adam: AdamW,
    device: Device,
    flat: Vec<f32>,
    /// Whether the module reads `(instances, items, width)`.
    by_instance: bool,
    /// The variables' names, and whether any trial has checked that they get gradients.
    names: Option<(Vec<String>, Arc<Once>)>,
}

impl<M: ModuleT> Autograd<M> {
    /// `module`, of which training changes `variables`.
    pub fn new(module: M, variables: Vec<Var>) -> Result<Self> {
        // candle's default decays the weights, which plain Adam does not.
        let adam =
            AdamW::new(variables.clone(), ParamsAdamW { weight_decay: 0.0, ..Default::default() })?;
        let device = variables.first().map_or(Device::Cpu, |variable| variable.device().clone());
        Ok(Self {
            module,
            variables,
            adam,
            device,
            flat: Vec::new(),
            by_instance: false,
            names: None,
        })
    }

    /// The back end of a [`super::Network`].
    pub(super) fn by_instance(module: M, named: Named, checked: Arc<Once>) -> Result<Self> {
        let (names, variables) = named.into_iter().unzip();
        let names = Some((names, checked));
        Ok(Self { by_instance: true, names, ..Self::new(module, variables)? })
    }

    /// candle is silent where an operation has no gradient, and the layers before it never learn.
    fn warn_of_idle(&self, gradients: &GradStore) {
        let Some((names, checked)) = &self.names else { return };
        checked.call_once(|| {
            // Batch normalisation keeps its statistics among the variables.
            let mut learned =
                names.iter().zip(&self.variables).filter(|(name, _)| !name.contains("running_"));
            if let Some((name, _)) = learned.find(|(_, variable)| gradients.get(variable).is_none())
            {
                tracing::warn!(
                    "the variable `{name}` gets no gradient; if the module uses LayerNorm, RmsNorm \
                     or softmax_last_dim, use layer_norm_slow, rms_norm_slow or softmax"
                );
            }
        });
    }

    /// The mean of `loss` over the batch, as a scalar that candle can differentiate.
    pub fn loss(&self, samples: &[Sample], batch: &[usize], loss: &mut dyn Loss) -> Result<Tensor> {
        let inputs = batch.iter().map(|&position| Ok(&*sample(samples, position)?.input));
        let outputs = self.outputs(&inputs.collect::<Result<Vec<_>>>()?, true)?;
        let values = outputs.to_dtype(DType::F64)?.to_vec1()?;
        let (value, slopes) = batch_loss(samples, batch, loss, &values)?;
        Ok(with_gradient(&outputs, value, &slopes)?)
    }

    /// Each item's output, as one vector.
    fn outputs(&self, inputs: &[&Input], is_training: bool) -> Result<Tensor> {
        let together = |a: &&Input, b: &&Input| !self.by_instance || a.items() == b.items();
        let runs = inputs.chunk_by(together).map(|run| self.forward(run, is_training));
        Ok(Tensor::cat(&runs.collect::<Result<Vec<_>>>()?, 0)?)
    }

    /// [`Self::outputs`] for inputs that fit in one tensor.
    fn forward(&self, inputs: &[&Input], is_training: bool) -> Result<Tensor> {
        let rows_of = |input: &Input| if self.by_instance { input.items() } else { input.rows() };
        let (width, mut values) = (inputs[0].width(), Vec::new());
        for input in inputs {
            // Items that share their features have one row between them.
            (0..rows_of(input) / input.rows()).for_each(|_| input.append_dense(&mut values));
        }
        let rows = values.len() / width;
        let shape = match self.by_instance {
            true => vec![inputs.len(), inputs[0].items(), width],
            false => vec![rows, width],
        };
        let features = Tensor::from_vec(values, &*shape, &self.device)?;
        let all = self.module.forward_t(&features, is_training)?;
        if self.by_instance && !(all.dims().starts_with(&shape[..2]) && all.rank() <= 3) {
            return Err(Error::Invalid(format!(
                "the module turns {shape:?} into {:?}; make it give (instances, items, outputs)",
                all.dims()
            )));
        }
        let heads = all.elem_count() / rows.max(1);
        let (mut picks, mut first) = (Vec::new(), 0);
        for input in inputs {
            if input.heads() > heads {
                let needed = input.heads();
                return Err(Error::Invalid(format!(
                    "the module has {heads} outputs; give it {needed}"
                )));
            }
            picks.extend((0..input.items()).map(|item| {
                let (row, head) = input.row_and_head(item);
                ((first + if self.by_instance { item } else { row }) * heads + head) as u32
            }));
            first += rows_of(input);
        }
        Ok(all.flatten_all()?.index_select(&Tensor::new(picks, &self.device)?, 0)?)
    }
}

impl<M: ModuleT> Backend for Autograd<M> {
    fn step(
        &mut self,
        samples: &[Sample],
        batch: &[usize],
        loss: &mut dyn Loss,
        learning_rate: f64,
    ) -> Result<f64> {
        let value = self.loss(samples, batch, loss)?;
        self.adam.set_learning_rate(learning_rate);
        let gradients = value.backward()?;
        self.warn_of_idle(&gradients);
        self.adam.step(&gradients)?;
        Ok(value.to_dtype(DType::F64)?.to_scalar()?)
    }

    fn predict(&mut self, inputs: &[&Input], outputs: &mut Vec<f64>) -> Result<()> {
        outputs.clear();
        // In pieces, so that a large validation set does not hold all its activations at once.
        for piece in inputs.chunks(64) {
            outputs.extend(self.outputs(piece, false)?.to_dtype(DType::F64)?.to_vec1::<f64>()?);
        }
        Ok(())
    }

    fn weights(&mut self) -> Result<&[f32]> {
        self.flat.clear();
        for variable in &self.variables {
            self.flat.extend(variable.flatten_all()?.to_vec1::<f32>()?);
        }
        Ok(&self.flat)
    }

    fn set_weights(&mut self, mut weights: &[f32]) -> Result<()> {
        check_weight_count(
            self.variables.iter().map(|variable| variable.elem_count()).sum(),
            weights,
        )?;
        for variable in &self.variables {
            let (values, rest) = weights.split_at(variable.elem_count());
            variable.set(&Tensor::from_slice(values, variable.shape(), &self.device)?)?;
            weights = rest;
        }
        Ok(())
    }
}
