//! A module's variables, drawn from a seed. candle's own generator cannot be seeded on the CPU.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use candle_core::{DType, Device, Result, Shape, Tensor, Var, bail};
use candle_nn::Init;
use candle_nn::init::NormalOrUniform;
use candle_nn::var_builder::SimpleBackend;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_xoshiro::Xoshiro256PlusPlus;

/// Variables by name, in the order that the module first asked for them.
pub(super) type Named = Vec<(String, Var)>;

/// What a `VarBuilder` draws from. Clones share their variables.
#[derive(Clone)]
pub(super) struct Variables(Arc<Mutex<(Xoshiro256PlusPlus, Named)>>);

impl Variables {
    pub(super) fn new(seed: u64) -> Self {
        Self(Arc::new(Mutex::new((Xoshiro256PlusPlus::seed_from_u64(seed), Vec::new()))))
    }

    pub(super) fn named(&self) -> Named {
        self.state().1.clone()
    }

    fn state(&self) -> MutexGuard<'_, (Xoshiro256PlusPlus, Named)> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl SimpleBackend for Variables {
    fn get(
        &self,
        shape: Shape,
        name: &str,
        init: Init,
        dtype: DType,
        on: &Device,
    ) -> Result<Tensor> {
        if dtype != DType::F32 {
            bail!("the variable `{name}` is {dtype:?}; make it F32")
        }
        if !self.contains_tensor(name) {
            let (random, named) = &mut *self.state();
            let values = (0..shape.elem_count()).map(|_| draw(init, &shape, random) as f32);
            named.push((name.into(), Var::from_vec(values.collect(), &shape, on)?));
        }
        let variable = self.get_unchecked(name, dtype, on)?;
        if *variable.shape() != shape {
            bail!("two variables of different shapes are named `{name}`; part them with `pp`")
        }
        Ok(variable)
    }

    fn get_unchecked(&self, name: &str, _: DType, _: &Device) -> Result<Tensor> {
        match self.state().1.iter().find(|named| named.0 == name) {
            Some((_, variable)) => Ok(variable.as_tensor().clone()),
            None => bail!("the variable `{name}` has no shape yet; ask for it with `get`"),
        }
    }

    fn contains_tensor(&self, name: &str) -> bool {
        self.state().1.iter().any(|named| named.0 == name)
    }
}

/// One starting weight, from the distribution that candle would draw it from.
fn draw(init: Init, shape: &Shape, random: &mut Xoshiro256PlusPlus) -> f64 {
    match init {
        Init::Const(value) => value,
        Init::Randn { mean, stdev } => mean + stdev * random.sample::<f64, _>(StandardNormal),
        Init::Uniform { lo, up } => lo + (up - lo) * random.random::<f64>(),
        Init::Kaiming { dist, fan, non_linearity } => {
            let stdev = non_linearity.gain() / (fan.for_shape(shape) as f64).sqrt();
            let bound = 3f64.sqrt() * stdev;
            let plain = match dist {
                NormalOrUniform::Normal => Init::Randn { mean: 0.0, stdev },
                NormalOrUniform::Uniform => Init::Uniform { lo: -bound, up: bound },
            };
            draw(plain, shape, random)
        }
    }
}
