# Gives a Job's template a status that the API server accepts, also when the Job fails. See docs/status.md.
# Karmada's scripts cannot import each other, so a function that several of these files have is the same in each.
apiVersion: config.karmada.io/v1alpha1
kind: ResourceInterpreterCustomization
metadata:
  name: karmada-prism-job
spec:
  target:
    apiVersion: batch/v1
    kind: Job
  customizations:
    statusReflection:
      luaScript: |
        local fields = {
          "active", "succeeded", "failed", "startTime", "completionTime",
        }

        function ReflectStatus(object)
          local status, annotations = object.status or {}, object.metadata.annotations or {}
          local report = {
            generation = object.metadata.generation,
            resourceTemplateGeneration = tonumber(annotations["resourcetemplate.karmada.io/generation"] or ""),
            conditions = {},
          }
          for _, field in ipairs(fields) do report[field] = status[field] end
          -- The times of updates and probes change without news, and each change would be a write.
          for i, c in ipairs(status.conditions or {}) do
            report.conditions[i] = {
              type = c.type, status = c.status, reason = c.reason, message = c.message,
              lastTransitionTime = c.lastTransitionTime,
            }
          end
          return report
        end
    statusAggregation:
      luaScript: |
        local function find(status, type)
          for _, c in ipairs(status.conditions or {}) do
            if c.type == type then return c end
          end
          return {}
        end

        -- Times are kept while nothing changes, so that Karmada finds nothing to write.
        local function condition(old, type, status, reason, message)
          local before, now = find(old, type), os.date("!%Y-%m-%dT%H:%M:%SZ")
          local c = {type = type, status = status, reason = reason, message = message}
          c.lastTransitionTime = before.status == status and before.lastTransitionTime or now
          c.lastProbeTime = before.status == status and before.message == message and before.lastProbeTime or now
          return c
        end

        local function list(notes)
          local text = table.concat(notes, "; ", 1, math.min(#notes, 5))
          return #notes > 5 and text .. "; and " .. (#notes - 5) .. " more" or text
        end

        -- The API server leaves out most zeros, and Karmada would take that for a change.
        local function positive(count)
          if count > 0 then return count end
        end

        local function holds(status, type)
          return find(status, type).status == "True"
        end

        local function tally(items, expires)
          local all = {active = 0, succeeded = 0, failed = 0, started = 0, running = 0, complete = 0, suspended = 0}
          local failures = {}
          for _, item in ipairs(items) do
            local report = item.status or {}
            for _, field in ipairs({"active", "succeeded", "failed"}) do
              all[field] = all[field] + (report[field] or 0)
            end
            if report.startTime then
              all.started = all.started + 1
              if not all.first or report.startTime < all.first then all.first = report.startTime end
            end
            if holds(report, "Complete") then
              all.complete = all.complete + 1
              if (report.completionTime or "") > (all.last or "") then all.last = report.completionTime end
            elseif holds(report, "Failed") then
              local c = find(report, "Failed")
              all.reason = all.reason or c.reason
              table.insert(failures, item.clusterName .. ": " .. (c.message or c.reason or "failed"))
            elseif item.applied or not item.appliedMessage or expires then
              -- A cluster that refuses the Job may have refused only an update, and still run it.
              -- It counts as ended only where that deletes nothing.
              all.running = all.running + 1
            end
            if holds(report, "Suspended") then all.suspended = all.suspended + 1 end
          end
          return all, failures
        end

        function AggregateStatus(object, items)
          items = items or {}
          local old, now = object.status or {}, os.date("!%Y-%m-%dT%H:%M:%SZ")
          local all, failures = tally(items, (object.spec or {}).ttlSecondsAfterFinished ~= nil)
          -- The API server lets no count of ended pods fall, and no start time change.
          local status = {
            active = positive(all.active),
            succeeded = positive(math.max(all.succeeded, old.succeeded or 0)),
            failed = positive(math.max(all.failed, old.failed or 0)),
            startTime = old.startTime or (all.started == #items and all.first or nil),
            conditions = {},
          }
          local function add(type, reason, message)
            table.insert(status.conditions, condition(old, type, "True", reason, message))
          end
          if holds(old, "Complete") or holds(old, "Failed") then
            status = old
          elseif #failures > 0 or holds(old, "FailureTarget") then
            local before = find(old, "FailureTarget")
            local reason, message = all.reason or before.reason, #failures > 0 and list(failures) or before.message
            add("FailureTarget", reason, message)
            -- Failed starts ttlSecondsAfterFinished, which would delete the Job in clusters where it still runs.
            if all.running == 0 then
              add("Failed", reason, message)
              status.active, status.startTime = nil, status.startTime or all.first or now
            end
          elseif #items > 0 and all.complete == #items then
            add("SuccessCriteriaMet", "CompletionsReached", "The Job completed in every cluster")
            add("Complete", "CompletionsReached", "The Job completed in every cluster")
            local last = all.last or now
            status.active, status.startTime = nil, status.startTime or all.first or last
            status.completionTime = last > status.startTime and last or status.startTime
          elseif all.suspended > 0 and all.suspended == all.running then
            add("Suspended", "JobSuspended", "The Job is suspended in every cluster where it has not ended")
          end
          -- The API server ignores managedFields here, and Karmada is slow to convert them.
          object.status, object.metadata.managedFields = status, nil
          return object
        end
