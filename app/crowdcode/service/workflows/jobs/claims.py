"""Says what a job's error rests on, in the words that every interface uses."""

from crowdcode.service.workflows.jobs.schemas import Claim, JobReply


def claim_of(job: JobReply, *, finds_strays: bool) -> Claim | None:
    target = job.target_error and f"the target of {job.target_error * 100:g}%"
    if job.certified_error is not None:
        message = f"Certified: at most {job.certified_error * 100:g}% of the labels are wrong, with 95% confidence."
        return Claim(basis="certified", message=message, check=None)
    if job.audited_error is not None and job.audited_interval:
        low, high = job.audited_interval
        found = f"{job.audited_error:.1%} of the labels were wrong (95% interval {low:.1%} to {high:.1%})"
        message = f"Audited: {found}, before yours replaced those that you checked."
        if job.target_error:
            verdict = "confirms" if high <= job.target_error else "rules out" if low > job.target_error else None
            message += f" That {verdict or 'neither confirms nor rules out'} {target}."
        return Claim(basis="audited", message=message, check="Certify the job to prove a bound on its error.")
    if job.estimated_error is None or not (job.answers or (job.status == "complete" and 0 < job.estimated_error < 1)):
        return None
    source = "the answers alone" if job.answers else "predictions that nobody has checked"
    against = f", which is {'within' if job.target_met else 'above'} {target}" if target else ""
    message = f"Estimated from {source}: {job.estimated_error:.1%} of the labels are wrong{against}."
    if not finds_strays:
        message += " That assumes that every item fits a class, which this job's questions cannot show."
    if job.workers == 1 and job.stuck and job.stuck.reason == "unchecked":
        message = f"Not measured: the estimated {job.estimated_error:.1%} is only what the job assumes of a stranger."
    check = "Certify the job: label the items that it draws, until the bound is proven."
    return Claim(basis="estimated", message=message, check=check)
