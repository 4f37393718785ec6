use crate::declare::*;

codes! {
    /// `enum rdma_driver_id`: the kernel driver of a device.
    pub enum DriverId: u32 {
        /// No driver, or one that does not say.
        Unknown = 0 => "unknown",
        /// `RDMA_DRIVER_MLX5`.
        Mlx5 = 1 => "mlx5",
        /// `RDMA_DRIVER_MLX4`.
        Mlx4 = 2 => "mlx4",
        /// `RDMA_DRIVER_CXGB3`.
        Cxgb3 = 3 => "cxgb3",
        /// `RDMA_DRIVER_CXGB4`.
        Cxgb4 = 4 => "cxgb4",
        /// `RDMA_DRIVER_MTHCA`.
        Mthca = 5 => "mthca",
        /// `RDMA_DRIVER_BNXT_RE`.
        BnxtRe = 6 => "bnxt_re",
        /// `RDMA_DRIVER_OCRDMA`.
        Ocrdma = 7 => "ocrdma",
        /// `RDMA_DRIVER_NES`.
        Nes = 8 => "nes",
        /// `RDMA_DRIVER_IRDMA`, which is also `RDMA_DRIVER_I40IW`.
        Irdma = 9 => "irdma",
        /// `RDMA_DRIVER_VMW_PVRDMA`.
        VmwPvrdma = 10 => "vmw_pvrdma",
        /// `RDMA_DRIVER_QEDR`.
        Qedr = 11 => "qedr",
        /// `RDMA_DRIVER_HNS`.
        Hns = 12 => "hns",
        /// `RDMA_DRIVER_USNIC`.
        Usnic = 13 => "usnic",
        /// `RDMA_DRIVER_RXE`.
        Rxe = 14 => "rxe",
        /// `RDMA_DRIVER_HFI1`.
        Hfi1 = 15 => "hfi1",
        /// `RDMA_DRIVER_QIB`.
        Qib = 16 => "qib",
        /// `RDMA_DRIVER_EFA`.
        Efa = 17 => "efa",
        /// `RDMA_DRIVER_SIW`.
        Siw = 18 => "siw",
        /// `RDMA_DRIVER_ERDMA`.
        Erdma = 19 => "erdma",
        /// `RDMA_DRIVER_MANA`.
        Mana = 20 => "mana",
        /// `RDMA_DRIVER_IONIC`.
        Ionic = 21 => "ionic",
    }
}
