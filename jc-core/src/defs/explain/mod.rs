//! Why a member has the value that it has.
