use crate::declare::*;

codes! {
    /// `enum rdma_driver_id`: the kernel driver of a device, such as `RDMA_DRIVER_MLX5`.
    #[allow(missing_docs, reason = "the text of each code says what it is")]
    pub enum DriverId: u32 {
        /// No driver, or one that does not say.
        Unknown = 0 => "unknown",
        Mlx5 = 1 => "mlx5",
        Mlx4 = 2 => "mlx4",
        Cxgb3 = 3 => "cxgb3",
        Cxgb4 = 4 => "cxgb4",
        Mthca = 5 => "mthca",
        BnxtRe = 6 => "bnxt_re",
        Ocrdma = 7 => "ocrdma",
        Nes = 8 => "nes",
        /// `RDMA_DRIVER_IRDMA`, which is also `RDMA_DRIVER_I40IW`.
        Irdma = 9 => "irdma",
        VmwPvrdma = 10 => "vmw_pvrdma",
        Qedr = 11 => "qedr",
        Hns = 12 => "hns",
        Usnic = 13 => "usnic",
        Rxe = 14 => "rxe",
        Hfi1 = 15 => "hfi1",
        Qib = 16 => "qib",
        Efa = 17 => "efa",
        Siw = 18 => "siw",
        Erdma = 19 => "erdma",
        Mana = 20 => "mana",
        Ionic = 21 => "ionic",
    }
}
