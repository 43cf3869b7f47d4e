"""Made-up records in the layouts of the public benchmarks."""

import json

BASE, HEAD = "a" * 40, "b" * 40


def aacr_comment(note="Adults of 18 are refused.", line=7, **more):
    return {
        "path": "shop.py",
        "from_line": line,
        "to_line": line,
        "side": "right",
        "note": note,
        "is_ai_comment": True,
        "source_model": "Some-Model",
        "category": "Code Defect",
        **more,
    }


def aacr_record(comments, repository="acme/shop", number=1, base=BASE, head=HEAD, **more):
    return {
        "githubPrUrl": f"https://github.com/{repository}/pull/{number}",
        "source_commit": base,
        "target_commit": head,
        "project_main_language": "Python",
        "comments": comments,
        **more,
    }


def finding(message="Adults of 18 are refused.", line=7, **more):
    return {
        "file": "shop.py",
        "start_line": line,
        "end_line": line,
        "message": message,
        "tp_fp": "tp",
        "severity": "high",
        "category": "correctness",
        "scope": "introduced-by-pr",
        "producer": "llm_review:some-model",
        "source": {"type": "llm_review"},
        **more,
    }


def pull(repository="acme/shop", number=1, base=BASE, head=HEAD, **more):
    return {
        "repo": f"https://github.com/{repository}",
        "pr_number": number,
        "base": base,
        "head": head,
        **more,
    }


def written(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(json.dumps(content))
    return folder
