//! What the tools keep between calls. None of it starts a process or opens a connection until it is used.

use std::sync::Arc;

use anyhow::Result;
use pinchbot_base::secrets;
use pinchbot_host::{
    mcp::Mcp,
    shell::{JobEnded, Shell},
    web::{Network, fetch::Fetcher, search::Searcher},
};
use tokio::sync::{Mutex, mpsc};

use crate::config::Config;

/// The shell, the web clients and the MCP servers, which all turns share.
pub struct Toolkit {
    pub shell: Shell,
    /// Background commands that have ended.
    pub ended: Mutex<mpsc::UnboundedReceiver<JobEnded>>,
    pub network: Arc<Network>,
    pub fetcher: Option<Fetcher>,
    pub searcher: Option<Searcher>,
    pub mcp: Mcp,
}

impl Toolkit {
    pub fn new(config: &Config, http: &reqwest::Client) -> Result<Self> {
        let settings = &config.settings;
        let web = &config.settings.tools.web;
        let variable = |name: &str| config.env.get(name);
        let in_web = |error| config.error_at(&["tools", "web"], error);
        web.secrets(&variable).iter().chain(&settings.mcp.secrets()).for_each(secrets::register);
        let network = Network::new(web, settings.proxy.as_ref(), config.certificates.clone());
        let network = Arc::new(network.map_err(in_web)?);
        let (report, ended) = mpsc::unbounded_channel();
        Ok(Self {
            shell: Shell::new(move |job| _ = report.send(job)),
            ended: Mutex::new(ended),
            fetcher: Fetcher::new(web, network.clone()),
            searcher: Searcher::new(web, &variable, http.clone()).map_err(in_web)?,
            mcp: Mcp::new(&settings.mcp, &config.home, config.home.path().join("mcp"), http.clone()),
            network,
        })
    }
}
