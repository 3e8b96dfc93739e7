//! A server on loopback.

use tokio::runtime::Runtime;

/// Serves until it is dropped, which waits for no handler and is allowed in an async test.
pub(crate) struct Serving(Option<Runtime>);

/// Serves these routes, and gives their origin.
pub(crate) fn serve(routes: axum::Router) -> (Serving, String) {
    let runtime = tokio::runtime::Builder::new_multi_thread()
        .worker_threads(1)
        .enable_all()
        .build()
        .unwrap();
    let listener = runtime
        .block_on(tokio::net::TcpListener::bind("127.0.0.1:0"))
        .unwrap();
    let origin = format!("http://{}", listener.local_addr().unwrap());
    runtime.spawn(axum::serve(listener, routes).into_future());
    (Serving(Some(runtime)), origin)
}

impl Drop for Serving {
    fn drop(&mut self) {
        self.0.take().unwrap().shutdown_background();
    }
}
