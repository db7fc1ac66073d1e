//! The total group preorder loss of Wang et al. (2022) and its families of comparison rows.
