//! A frame into addresses and the bytes of a MAD.
