//! The shapes of earlier and later builds, put on over the real API.

use serde_json::json;

use crate::harness::{Rig, call_with, names};

/// Schemas and arguments are JSON text.
pub(crate) const AS_IN_152: &str = "{
    const { getTools, executeTool } = ModelContext.prototype;
    ModelContext.prototype.getTools = async function () {
        return (await getTools.call(this)).map((real) => ({ ...real, real, inputSchema: JSON.stringify(real.inputSchema) }));
    };
    ModelContext.prototype.executeTool = async function ({ real }, text) {
        return executeTool.call(this, real, JSON.parse(`${text}`));
    };
}";

/// The API is on `navigator`, and only its testing object lists and calls.
/// It leaves the real one alone until it is used, as Chromium may never answer a frame that takes it at once.
pub(crate) const AS_IN_151: &str = "{
    const { get } = Object.getOwnPropertyDescriptor(Document.prototype, 'modelContext');
    const real = () => get.call(document);
    delete Document.prototype.modelContext;
    navigator.modelContext = { registerTool: (...given) => real().registerTool(...given), unregisterTool() {}, provideContext() {} };
    navigator.modelContextTesting = {
        listTools: async () => (await real().getTools()).map((tool) => ({ ...tool, inputSchema: JSON.stringify(tool.inputSchema) })),
        executeTool: async (name, text) => real().executeTool((await real().getTools()).find((tool) => tool.name === name), JSON.parse(text)),
    };
}";

#[tokio::test]
async fn tools_are_captured_and_called_once_in_either_shape() {
    for build in [AS_IN_151, AS_IN_152] {
        let mut rig = Rig::new(r#"<script>
            let runs = 0;
            (document.modelContext ?? navigator.modelContext).registerTool({
                name: "echo", description: "Echoes.", inputSchema: { type: "object" }, execute: (input) => ({ input, runs: ++runs }),
            });
        </script>"#).await;
        (rig.options.preload, rig.options.page_api_only) = (Some(build.to_owned()), true);
        let mut page = rig.open("").await;
        let settled = page.settle(&[]).await.unwrap();
        assert!(!settled.capture().browser_view && !settled.capture().stand_in);
        assert_eq!(
            settled.capture().manifest.tools[0].input_schema,
            Some(json!({ "type": "object" }))
        );
        let execution = call_with(&mut page, "echo", json!({ "a": 1 })).await;
        assert_eq!(
            execution.output,
            Some(json!({ "input": { "a": 1 }, "runs": 1 }))
        );
    }
}

/// A tool's window is its `source`, and a page may declare a wait.
const AS_IN_160: &str = "{
    const { getTools } = ModelContext.prototype;
    ModelContext.prototype.getTools = async function () {
        return (await getTools.call(this)).map(({ name, description, window }) => ({ name, description, source: window }));
    };
    ModelContext.prototype.waitForToolsUntil = () => {};
}";

#[tokio::test]
async fn a_later_builds_frames_are_told_apart_and_a_declared_wait_is_kept() {
    // Neither a timer nor a request announces the late tool.
    let home = "<iframe src=frame></iframe><script>
        const ready = new Promise((resolve) => AbortSignal.timeout(2000).addEventListener('abort', resolve));
        document.modelContext.waitForToolsUntil(ready.then(() => tool('late')));
    </script>";
    let mut rig = Rig::with(&[("", home), ("frame", "<script>tool('framed')</script>")]).await;
    (rig.options.preload, rig.options.page_api_only) = (Some(AS_IN_160.to_owned()), true);
    let capture = rig.capture("").await;
    assert_eq!(names(&capture), ["framed", "late"]);
    assert!(capture.manifest.tools[0].embedded && capture.declares_wait);
}
