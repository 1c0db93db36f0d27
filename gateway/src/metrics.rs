//! What Prometheus is told. No label holds anything that an agent chose.

use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;

type Labelled<M, const N: usize> = Family<[(&'static str, String); N], M>;

pub(crate) struct Metrics {
    registry: Registry,
    pub(crate) calls: Labelled<Counter, 2>,
    pub(crate) calls_in_flight: Gauge,
    pub(crate) upstream_seconds: Labelled<Histogram, 1>,
    pub(crate) upstream_connected: Labelled<Gauge, 1>,
    pub(crate) refused_tokens: Counter,
    pub(crate) notifications: Labelled<Counter, 2>,
}

impl Default for Metrics {
    fn default() -> Self {
        let mut registry = Registry::with_prefix("gatewright");
        macro_rules! metrics {
            ($($name:ident: $help:literal = $metric:expr,)+) => {{
                $(let $name = $metric;)+
                $(registry.register(stringify!($name), $help, Clone::clone(&$name));)+
                Self { registry, $($name),+ }
            }};
        }
        let seconds: fn() -> Histogram = || Histogram::new(exponential_buckets(0.001, 4.0, 10));
        metrics! {
            calls: "Calls, by what came of them" = Labelled::<Counter, 2>::default(),
            calls_in_flight: "Calls under way" = Gauge::<i64>::default(),
            upstream_seconds: "How long an upstream took" =
                Labelled::<Histogram, 1>::new_with_constructor(seconds),
            upstream_connected: "Whether an upstream is connected" = Labelled::<Gauge, 1>::default(),
            refused_tokens: "Requests with a token that is not in force" = Counter::<u64>::default(),
            notifications: "Notifications, by what came of them" = Labelled::<Counter, 2>::default(),
        }
    }
}

impl Metrics {
    pub(crate) const CONTENT_TYPE: &str =
        "application/openmetrics-text; version=1.0.0; charset=utf-8";

    pub(crate) fn to_text(&self) -> String {
        let mut text = String::new();
        // Writing to a string cannot fail.
        let _ = prometheus_client::encoding::text::encode(&mut text, &self.registry);
        text
    }
}
