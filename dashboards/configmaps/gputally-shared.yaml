apiVersion: v1
kind: ConfigMap
metadata:
  name: gputally-shared-dashboard
  labels:
    app.kubernetes.io/name: gputally
    grafana_dashboard: '1'
data:
  gputally-shared.json: |
    {
     "annotations": {
      "list": []
     },
     "description": "Do this node's slices fit their limits, and its cards their slices?",
     "editable": false,
     "graphTooltip": 1,
     "links": [
      {
       "asDropdown": false,
       "icon": "dashboard",
       "includeVars": false,
       "keepTime": true,
       "tags": [],
       "targetBlank": false,
       "title": "Fleet",
       "tooltip": "",
       "type": "link",
       "url": "/d/gputally-fleet?${datasource:queryparam}&${cluster:queryparam}"
      },
      {
       "asDropdown": false,
       "icon": "dashboard",
       "includeVars": false,
       "keepTime": true,
       "tags": [],
       "targetBlank": false,
       "title": "Node and card",
       "tooltip": "",
       "type": "link",
       "url": "/d/gputally-node?${datasource:queryparam}&${cluster:queryparam}&${node:queryparam}"
      }
     ],
     "panels": [
      {
       "collapsed": false,
       "gridPos": {
        "h": 1,
        "w": 24,
        "x": 0,
        "y": 0
       },
       "id": 1,
       "panels": [],
       "title": "Do this node's slices fit their limits, and its cards their slices?",
       "type": "row"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "${datasource}"
       },
       "description": "Sliced in any way.",
       "fieldConfig": {
        "defaults": {
         "color": {
          "mode": "thresholds"
         },
         "custom": {},
         "links": [],
         "mappings": [],
         "noValue": "no data",
         "thresholds": {
          "mode": "absolute",
          "steps": [
           {
            "color": "text",
            "value": null
           }
          ]
         },
         "unit": "none"
        },
        "overrides": []
       },
       "gridPos": {
        "h": 4,
        "w": 4,
        "x": 0,
        "y": 1
       },
       "id": 2,
       "links": [],
       "options": {
        "colorMode": "value",
        "graphMode": "none",
        "justifyMode": "auto",
        "orientation": "auto",
        "reduceOptions": {
         "calcs": [
          "last"
         ],
         "fields": "",
         "values": false
        },
        "textMode": "auto"
       },
       "pluginVersion": "10.0.0",
       "targets": [
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "sum by (cluster) (cluster:gputally_gpu_shared:node_count{cluster=~`${cluster:regex}`, node=~`${node:regex}`})",
         "format": "time_series",
         "instant": true,
         "legendFormat": "Shared cards",
         "range": false,
         "refId": "A"
        }
       ],
       "title": "Shared cards",
       "transformations": [],
       "transparent": false,
       "type": "stat"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "${datasource}"
       },
       "description": "By all its cards.",
       "fieldConfig": {
        "defaults": {
         "color": {
          "mode": "thresholds"
         },
         "custom": {},
         "links": [],
         "mappings": [],
         "noValue": "no data",
         "thresholds": {
          "mode": "absolute",
          "steps": [
           {
            "color": "text",
            "value": null
           }
          ]
         },
         "unit": "none"
        },
        "overrides": []
       },
       "gridPos": {
        "h": 4,
        "w": 4,
        "x": 4,
        "y": 1
       },
       "id": 3,
       "links": [],
       "options": {
        "colorMode": "value",
        "graphMode": "none",
        "justifyMode": "auto",
        "orientation": "auto",
        "reduceOptions": {
         "calcs": [
          "last"
         ],
         "fields": "",
         "values": false
        },
        "textMode": "auto"
       },
       "pluginVersion": "10.0.0",
       "targets": [
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "sum by (cluster) (max by (cluster, node, gpu, uuid) (gputally_gpu_slices_offered{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`}))",
         "format": "time_series",
         "instant": true,
         "legendFormat": "Slices offered",
         "range": false,
         "refId": "A"
        }
       ],
       "title": "Slices offered",
       "transformations": [],
       "transparent": false,
       "type": "stat"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "${datasource}"
       },
       "description": "On all its cards.",
       "fieldConfig": {
        "defaults": {
         "color": {
          "mode": "thresholds"
         },
         "custom": {},
         "links": [],
         "mappings": [],
         "noValue": "no data",
         "thresholds": {
          "mode": "absolute",
          "steps": [
           {
            "color": "text",
            "value": null
           }
          ]
         },
         "unit": "none"
        },
        "overrides": []
       },
       "gridPos": {
        "h": 4,
        "w": 4,
        "x": 8,
        "y": 1
       },
       "id": 4,
       "links": [],
       "options": {
        "colorMode": "value",
        "graphMode": "none",
        "justifyMode": "auto",
        "orientation": "auto",
        "reduceOptions": {
         "calcs": [
          "last"
         ],
         "fields": "",
         "values": false
        },
        "textMode": "auto"
       },
       "pluginVersion": "10.0.0",
       "targets": [
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "sum by (cluster) (max by (cluster, node, gpu, uuid) (gputally_gpu_slices_allocated{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`}))",
         "format": "time_series",
         "instant": true,
         "legendFormat": "Slices taken",
         "range": false,
         "refId": "A"
        }
       ],
       "title": "Slices taken",
       "transformations": [],
       "transparent": false,
       "type": "stat"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "${datasource}"
       },
       "description": "The highest memory use of any container, over its own limit.",
       "fieldConfig": {
        "defaults": {
         "color": {
          "mode": "thresholds"
         },
         "custom": {},
         "links": [],
         "mappings": [],
         "noValue": "no data",
         "thresholds": {
          "mode": "absolute",
          "steps": [
           {
            "color": "text",
            "value": null
           }
          ]
         },
         "unit": "percentunit"
        },
        "overrides": []
       },
       "gridPos": {
        "h": 4,
        "w": 4,
        "x": 12,
        "y": 1
       },
       "id": 5,
       "links": [],
       "options": {
        "colorMode": "value",
        "graphMode": "none",
        "justifyMode": "auto",
        "orientation": "auto",
        "reduceOptions": {
         "calcs": [
          "last"
         ],
         "fields": "",
         "values": false
        },
        "textMode": "auto"
       },
       "pluginVersion": "10.0.0",
       "targets": [
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "max by (cluster) ((max by (cluster, node, gpu, uuid, namespace, pod, container) (gputally_container_memory_used_bytes{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`})) / on (cluster, node, gpu, uuid, namespace, pod, container) ((max by (cluster, node, gpu, uuid, namespace, pod, container) (gputally_container_memory_limit_bytes{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`})) > 0))",
         "format": "time_series",
         "instant": true,
         "legendFormat": "Nearest its memory limit",
         "range": false,
         "refId": "A"
        }
       ],
       "title": "Nearest its memory limit",
       "transformations": [],
       "transparent": false,
       "type": "stat"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "${datasource}"
       },
       "description": "The fullest card's memory limits over its physical memory. Above 100%, they cannot all be met.",
       "fieldConfig": {
        "defaults": {
         "color": {
          "mode": "thresholds"
         },
         "custom": {},
         "links": [],
         "mappings": [],
         "noValue": "no data",
         "thresholds": {
          "mode": "absolute",
          "steps": [
           {
            "color": "text",
            "value": null
           }
          ]
         },
         "unit": "percentunit"
        },
        "overrides": []
       },
       "gridPos": {
        "h": 4,
        "w": 4,
        "x": 16,
        "y": 1
       },
       "id": 6,
       "links": [],
       "options": {
        "colorMode": "value",
        "graphMode": "none",
        "justifyMode": "auto",
        "orientation": "auto",
        "reduceOptions": {
         "calcs": [
          "last"
         ],
         "fields": "",
         "values": false
        },
        "textMode": "auto"
       },
       "pluginVersion": "10.0.0",
       "targets": [
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "max by (cluster) ((max by (cluster, node, gpu, uuid) (gputally_gpu_memory_allocated_bytes{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`})) / on (cluster, node, gpu, uuid) ((max by (cluster, node, gpu, uuid) (gputally_gpu_memory_total_bytes{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`})) > 0))",
         "format": "time_series",
         "instant": true,
         "legendFormat": "Memory promised",
         "range": false,
         "refId": "A"
        }
       ],
       "title": "Memory promised",
       "transformations": [],
       "transparent": false,
       "type": "stat"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "${datasource}"
       },
       "description": "The most that a card offers, over its physical memory. Above 100% is oversubscribed.",
       "fieldConfig": {
        "defaults": {
         "color": {
          "mode": "thresholds"
         },
         "custom": {},
         "links": [],
         "mappings": [],
         "noValue": "no data",
         "thresholds": {
          "mode": "absolute",
          "steps": [
           {
            "color": "text",
            "value": null
           }
          ]
         },
         "unit": "percentunit"
        },
        "overrides": []
       },
       "gridPos": {
        "h": 4,
        "w": 4,
        "x": 20,
        "y": 1
       },
       "id": 7,
       "links": [],
       "options": {
        "colorMode": "value",
        "graphMode": "none",
        "justifyMode": "auto",
        "orientation": "auto",
        "reduceOptions": {
         "calcs": [
          "last"
         ],
         "fields": "",
         "values": false
        },
        "textMode": "auto"
       },
       "pluginVersion": "10.0.0",
       "targets": [
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "max by (cluster) (gputally_gpu_memory_oversubscription_ratio{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`})",
         "format": "time_series",
         "instant": true,
         "legendFormat": "Memory offered",
         "range": false,
         "refId": "A"
        }
       ],
       "title": "Memory offered",
       "transformations": [],
       "transparent": false,
       "type": "stat"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "${datasource}"
       },
       "description": "An empty limit is no limit. Compute is of the whole card.",
       "fieldConfig": {
        "defaults": {
         "custom": {
          "align": "auto",
          "filterable": true
         },
         "links": [],
         "mappings": [],
         "noValue": "-",
         "thresholds": {
          "mode": "absolute",
          "steps": [
           {
            "color": "text",
            "value": null
           }
          ]
         },
         "unit": "string"
        },
        "overrides": [
         {
          "matcher": {
           "id": "byName",
           "options": "Value #B"
          },
          "properties": [
           {
            "id": "displayName",
            "value": "Share"
           },
           {
            "id": "unit",
            "value": "none"
           }
          ]
         },
         {
          "matcher": {
           "id": "byName",
           "options": "Value #C"
          },
          "properties": [
           {
            "id": "displayName",
            "value": "Memory"
           },
           {
            "id": "unit",
            "value": "bytes"
           }
          ]
         },
         {
          "matcher": {
           "id": "byName",
           "options": "Value #D"
          },
          "properties": [
           {
            "id": "displayName",
            "value": "Memory limit"
           },
           {
            "id": "unit",
            "value": "bytes"
           }
          ]
         },
         {
          "matcher": {
           "id": "byName",
           "options": "Value #E"
          },
          "properties": [
           {
            "id": "displayName",
            "value": "Of the limit"
           },
           {
            "id": "unit",
            "value": "percentunit"
           }
          ]
         },
         {
          "matcher": {
           "id": "byName",
           "options": "Value #F"
          },
          "properties": [
           {
            "id": "displayName",
            "value": "Compute"
           },
           {
            "id": "unit",
            "value": "percentunit"
           }
          ]
         },
         {
          "matcher": {
           "id": "byName",
           "options": "Value #G"
          },
          "properties": [
           {
            "id": "displayName",
            "value": "Compute limit"
           },
           {
            "id": "unit",
            "value": "percentunit"
           }
          ]
         },
         {
          "matcher": {
           "id": "byName",
           "options": "gpu"
          },
          "properties": [
           {
            "id": "links",
            "value": [
             {
              "title": "Node and card",
              "url": "/d/gputally-node?${datasource:queryparam}&${cluster:queryparam}&${node:queryparam}&var-gpu=${__data.fields.gpu:percentencode}&${__url_time_range}"
             }
            ]
           }
          ]
         }
        ]
       },
       "gridPos": {
        "h": 8,
        "w": 24,
        "x": 0,
        "y": 5
       },
       "id": 8,
       "links": [],
       "options": {
        "showHeader": true,
        "sortBy": [
         {
          "desc": true,
          "displayName": "Of the limit"
         }
        ]
       },
       "pluginVersion": "10.0.0",
       "targets": [
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "max by (cluster, node, gpu, uuid, namespace, pod, container, mode) (gputally_container_allocation_info{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`})",
         "format": "table",
         "instant": true,
         "legendFormat": "",
         "range": false,
         "refId": "A"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "max by (cluster, node, gpu, uuid, namespace, pod, container) (gputally_container_allocated_gpus{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`})",
         "format": "table",
         "instant": true,
         "legendFormat": "",
         "range": false,
         "refId": "B"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "max by (cluster, node, gpu, uuid, namespace, pod, container) (gputally_container_memory_used_bytes{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`})",
         "format": "table",
         "instant": true,
         "legendFormat": "",
         "range": false,
         "refId": "C"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "max by (cluster, node, gpu, uuid, namespace, pod, container) (gputally_container_memory_limit_bytes{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`})",
         "format": "table",
         "instant": true,
         "legendFormat": "",
         "range": false,
         "refId": "D"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "(max by (cluster, node, gpu, uuid, namespace, pod, container) (gputally_container_memory_used_bytes{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`})) / on (cluster, node, gpu, uuid, namespace, pod, container) ((max by (cluster, node, gpu, uuid, namespace, pod, container) (gputally_container_memory_limit_bytes{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`})) > 0)",
         "format": "table",
         "instant": true,
         "legendFormat": "",
         "range": false,
         "refId": "E"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "max by (cluster, node, gpu, uuid, namespace, pod, container) (gputally_container_utilization_ratio{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`})",
         "format": "table",
         "instant": true,
         "legendFormat": "",
         "range": false,
         "refId": "F"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "max by (cluster, node, gpu, uuid, namespace, pod, container) (gputally_container_core_limit_ratio{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`})",
         "format": "table",
         "instant": true,
         "legendFormat": "",
         "range": false,
         "refId": "G"
        }
       ],
       "title": "Limit against use",
       "transformations": [
        {
         "id": "merge",
         "options": {}
        },
        {
         "id": "filterFieldsByName",
         "options": {
          "include": {
           "names": [
            "gpu",
            "namespace",
            "pod",
            "container",
            "mode",
            "Value #B",
            "Value #C",
            "Value #D",
            "Value #E",
            "Value #F",
            "Value #G"
           ]
          }
         }
        },
        {
         "id": "organize",
         "options": {
          "indexByName": {
           "Value #B": 5,
           "Value #C": 6,
           "Value #D": 7,
           "Value #E": 8,
           "Value #F": 9,
           "Value #G": 10,
           "container": 3,
           "gpu": 0,
           "mode": 4,
           "namespace": 1,
           "pod": 2
          }
         }
        }
       ],
       "transparent": false,
       "type": "table"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "${datasource}"
       },
       "description": "For containers that have a limit.",
       "fieldConfig": {
        "defaults": {
         "color": {
          "mode": "palette-classic"
         },
         "custom": {
          "axisLabel": "",
          "axisPlacement": "auto",
          "axisSoftMin": 0,
          "barAlignment": 0,
          "drawStyle": "line",
          "fillOpacity": 0,
          "gradientMode": "none",
          "hideFrom": {
           "legend": false,
           "tooltip": false,
           "viz": false
          },
          "lineInterpolation": "linear",
          "lineWidth": 1,
          "pointSize": 5,
          "scaleDistribution": {
           "log": 2,
           "type": "linear"
          },
          "showPoints": "auto",
          "spanNulls": false,
          "stacking": {
           "group": "A",
           "mode": "none"
          },
          "thresholdsStyle": {
           "mode": "off"
          }
         },
         "links": [
          {
           "title": "Node and card",
           "url": "/d/gputally-node?${datasource:queryparam}&${cluster:queryparam}&var-node=${__field.labels.node:percentencode}&var-gpu=${__field.labels.gpu:percentencode}&${__url_time_range}"
          }
         ],
         "mappings": [],
         "noValue": "no data",
         "thresholds": {
          "mode": "absolute",
          "steps": [
           {
            "color": "text",
            "value": null
           }
          ]
         },
         "unit": "percentunit"
        },
        "overrides": []
       },
       "gridPos": {
        "h": 8,
        "w": 12,
        "x": 0,
        "y": 13
       },
       "id": 9,
       "links": [],
       "options": {
        "legend": {
         "calcs": [],
         "displayMode": "list",
         "placement": "bottom",
         "showLegend": true
        },
        "tooltip": {
         "mode": "multi",
         "sort": "desc"
        }
       },
       "pluginVersion": "10.0.0",
       "targets": [
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "(max by (cluster, node, gpu, uuid, namespace, pod, container) (gputally_container_memory_used_bytes{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`})) / on (cluster, node, gpu, uuid, namespace, pod, container) ((max by (cluster, node, gpu, uuid, namespace, pod, container) (gputally_container_memory_limit_bytes{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`})) > 0)",
         "format": "time_series",
         "instant": false,
         "legendFormat": "GPU {{gpu}} {{namespace}}/{{pod}} {{container}}",
         "range": true,
         "refId": "A"
        }
       ],
       "title": "Memory, of the limit",
       "transformations": [],
       "transparent": false,
       "type": "timeseries"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "${datasource}"
       },
       "description": "For containers that have a cap. Above 100%, it is not being enforced.",
       "fieldConfig": {
        "defaults": {
         "color": {
          "mode": "palette-classic"
         },
         "custom": {
          "axisLabel": "",
          "axisPlacement": "auto",
          "axisSoftMin": 0,
          "barAlignment": 0,
          "drawStyle": "line",
          "fillOpacity": 0,
          "gradientMode": "none",
          "hideFrom": {
           "legend": false,
           "tooltip": false,
           "viz": false
          },
          "lineInterpolation": "linear",
          "lineWidth": 1,
          "pointSize": 5,
          "scaleDistribution": {
           "log": 2,
           "type": "linear"
          },
          "showPoints": "auto",
          "spanNulls": false,
          "stacking": {
           "group": "A",
           "mode": "none"
          },
          "thresholdsStyle": {
           "mode": "off"
          }
         },
         "links": [
          {
           "title": "Node and card",
           "url": "/d/gputally-node?${datasource:queryparam}&${cluster:queryparam}&var-node=${__field.labels.node:percentencode}&var-gpu=${__field.labels.gpu:percentencode}&${__url_time_range}"
          }
         ],
         "mappings": [],
         "noValue": "no data",
         "thresholds": {
          "mode": "absolute",
          "steps": [
           {
            "color": "text",
            "value": null
           }
          ]
         },
         "unit": "percentunit"
        },
        "overrides": []
       },
       "gridPos": {
        "h": 8,
        "w": 12,
        "x": 12,
        "y": 13
       },
       "id": 10,
       "links": [],
       "options": {
        "legend": {
         "calcs": [],
         "displayMode": "list",
         "placement": "bottom",
         "showLegend": true
        },
        "tooltip": {
         "mode": "multi",
         "sort": "desc"
        }
       },
       "pluginVersion": "10.0.0",
       "targets": [
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "(max by (cluster, node, gpu, uuid, namespace, pod, container) (gputally_container_utilization_ratio{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`})) / on (cluster, node, gpu, uuid, namespace, pod, container) ((max by (cluster, node, gpu, uuid, namespace, pod, container) (gputally_container_core_limit_ratio{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`})) > 0)",
         "format": "time_series",
         "instant": false,
         "legendFormat": "GPU {{gpu}} {{namespace}}/{{pod}} {{container}}",
         "range": true,
         "refId": "A"
        }
       ],
       "title": "Compute, of the limit",
       "transformations": [],
       "transparent": false,
       "type": "timeseries"
      },
      {
       "collapsed": false,
       "gridPos": {
        "h": 1,
        "w": 24,
        "x": 0,
        "y": 21
       },
       "id": 11,
       "panels": [],
       "title": "Oversubscription",
       "type": "row"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "${datasource}"
       },
       "description": "What the scheduler offers and has handed out, against what exists and is used.",
       "fieldConfig": {
        "defaults": {
         "color": {
          "mode": "palette-classic"
         },
         "custom": {
          "axisLabel": "",
          "axisPlacement": "auto",
          "axisSoftMin": 0,
          "barAlignment": 0,
          "drawStyle": "line",
          "fillOpacity": 0,
          "gradientMode": "none",
          "hideFrom": {
           "legend": false,
           "tooltip": false,
           "viz": false
          },
          "lineInterpolation": "linear",
          "lineWidth": 1,
          "pointSize": 5,
          "scaleDistribution": {
           "log": 2,
           "type": "linear"
          },
          "showPoints": "auto",
          "spanNulls": false,
          "stacking": {
           "group": "A",
           "mode": "none"
          },
          "thresholdsStyle": {
           "mode": "off"
          }
         },
         "links": [
          {
           "title": "Node and card",
           "url": "/d/gputally-node?${datasource:queryparam}&${cluster:queryparam}&var-node=${__field.labels.node:percentencode}&var-gpu=${__field.labels.gpu:percentencode}&${__url_time_range}"
          }
         ],
         "mappings": [],
         "noValue": "no data",
         "thresholds": {
          "mode": "absolute",
          "steps": [
           {
            "color": "text",
            "value": null
           }
          ]
         },
         "unit": "bytes"
        },
        "overrides": [
         {
          "matcher": {
           "id": "byFrameRefID",
           "options": "C"
          },
          "properties": [
           {
            "id": "custom.lineStyle",
            "value": {
             "dash": [
              10,
              10
             ],
             "fill": "dash"
            }
           },
           {
            "id": "custom.fillOpacity",
            "value": 0
           },
           {
            "id": "custom.stacking",
            "value": {
             "group": "A",
             "mode": "none"
            }
           }
          ]
         },
         {
          "matcher": {
           "id": "byFrameRefID",
           "options": "D"
          },
          "properties": [
           {
            "id": "custom.lineStyle",
            "value": {
             "dash": [
              10,
              10
             ],
             "fill": "dash"
            }
           },
           {
            "id": "custom.fillOpacity",
            "value": 0
           },
           {
            "id": "custom.stacking",
            "value": {
             "group": "A",
             "mode": "none"
            }
           }
          ]
         }
        ]
       },
       "gridPos": {
        "h": 8,
        "w": 8,
        "x": 0,
        "y": 22
       },
       "id": 12,
       "links": [],
       "options": {
        "legend": {
         "calcs": [],
         "displayMode": "list",
         "placement": "bottom",
         "showLegend": true
        },
        "tooltip": {
         "mode": "multi",
         "sort": "desc"
        }
       },
       "pluginVersion": "10.0.0",
       "targets": [
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "max by (cluster, node, gpu, uuid) (gputally_gpu_memory_allocated_bytes{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`})",
         "format": "time_series",
         "instant": false,
         "legendFormat": "GPU {{gpu}} allocated",
         "range": true,
         "refId": "A"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "max by (cluster, node, gpu, uuid) (gputally_gpu_memory_used_bytes{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`})",
         "format": "time_series",
         "instant": false,
         "legendFormat": "GPU {{gpu}} used",
         "range": true,
         "refId": "B"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "max by (cluster, node, gpu, uuid) (gputally_gpu_memory_offered_bytes{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`})",
         "format": "time_series",
         "instant": false,
         "legendFormat": "GPU {{gpu}} offered",
         "range": true,
         "refId": "C"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "max by (cluster, node, gpu, uuid) (gputally_gpu_memory_total_bytes{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`})",
         "format": "time_series",
         "instant": false,
         "legendFormat": "GPU {{gpu}} physical",
         "range": true,
         "refId": "D"
        }
       ],
       "title": "Memory by card",
       "transformations": [],
       "transparent": false,
       "type": "timeseries"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "${datasource}"
       },
       "description": "Offered or allocated above 100% is oversubscribed.",
       "fieldConfig": {
        "defaults": {
         "color": {
          "mode": "palette-classic"
         },
         "custom": {
          "axisLabel": "",
          "axisPlacement": "auto",
          "axisSoftMin": 0,
          "barAlignment": 0,
          "drawStyle": "line",
          "fillOpacity": 0,
          "gradientMode": "none",
          "hideFrom": {
           "legend": false,
           "tooltip": false,
           "viz": false
          },
          "lineInterpolation": "linear",
          "lineWidth": 1,
          "pointSize": 5,
          "scaleDistribution": {
           "log": 2,
           "type": "linear"
          },
          "showPoints": "auto",
          "spanNulls": false,
          "stacking": {
           "group": "A",
           "mode": "none"
          },
          "thresholdsStyle": {
           "mode": "off"
          }
         },
         "links": [
          {
           "title": "Node and card",
           "url": "/d/gputally-node?${datasource:queryparam}&${cluster:queryparam}&var-node=${__field.labels.node:percentencode}&var-gpu=${__field.labels.gpu:percentencode}&${__url_time_range}"
          }
         ],
         "mappings": [],
         "noValue": "no data",
         "thresholds": {
          "mode": "absolute",
          "steps": [
           {
            "color": "text",
            "value": null
           }
          ]
         },
         "unit": "percentunit"
        },
        "overrides": [
         {
          "matcher": {
           "id": "byFrameRefID",
           "options": "C"
          },
          "properties": [
           {
            "id": "custom.lineStyle",
            "value": {
             "dash": [
              10,
              10
             ],
             "fill": "dash"
            }
           },
           {
            "id": "custom.fillOpacity",
            "value": 0
           },
           {
            "id": "custom.stacking",
            "value": {
             "group": "A",
             "mode": "none"
            }
           }
          ]
         }
        ]
       },
       "gridPos": {
        "h": 8,
        "w": 8,
        "x": 8,
        "y": 22
       },
       "id": 13,
       "links": [],
       "options": {
        "legend": {
         "calcs": [],
         "displayMode": "list",
         "placement": "bottom",
         "showLegend": true
        },
        "tooltip": {
         "mode": "multi",
         "sort": "desc"
        }
       },
       "pluginVersion": "10.0.0",
       "targets": [
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "max by (cluster, node, gpu, uuid) (gputally_gpu_cores_allocated_ratio{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`})",
         "format": "time_series",
         "instant": false,
         "legendFormat": "GPU {{gpu}} allocated",
         "range": true,
         "refId": "A"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "max by (cluster, node, gpu, uuid) (gputally_gpu_utilization_ratio{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`})",
         "format": "time_series",
         "instant": false,
         "legendFormat": "GPU {{gpu}} used",
         "range": true,
         "refId": "B"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "max by (cluster, node, gpu, uuid) (gputally_gpu_cores_offered_ratio{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`})",
         "format": "time_series",
         "instant": false,
         "legendFormat": "GPU {{gpu}} offered",
         "range": true,
         "refId": "C"
        }
       ],
       "title": "Compute by card",
       "transformations": [],
       "transparent": false,
       "type": "timeseries"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "${datasource}"
       },
       "description": "Devices, replicas or vGPU slots.",
       "fieldConfig": {
        "defaults": {
         "color": {
          "mode": "palette-classic"
         },
         "custom": {
          "axisLabel": "",
          "axisPlacement": "auto",
          "axisSoftMin": 0,
          "barAlignment": 0,
          "drawStyle": "line",
          "fillOpacity": 0,
          "gradientMode": "none",
          "hideFrom": {
           "legend": false,
           "tooltip": false,
           "viz": false
          },
          "lineInterpolation": "linear",
          "lineWidth": 1,
          "pointSize": 5,
          "scaleDistribution": {
           "log": 2,
           "type": "linear"
          },
          "showPoints": "auto",
          "spanNulls": false,
          "stacking": {
           "group": "A",
           "mode": "none"
          },
          "thresholdsStyle": {
           "mode": "off"
          }
         },
         "links": [
          {
           "title": "Node and card",
           "url": "/d/gputally-node?${datasource:queryparam}&${cluster:queryparam}&var-node=${__field.labels.node:percentencode}&var-gpu=${__field.labels.gpu:percentencode}&${__url_time_range}"
          }
         ],
         "mappings": [],
         "noValue": "no data",
         "thresholds": {
          "mode": "absolute",
          "steps": [
           {
            "color": "text",
            "value": null
           }
          ]
         },
         "unit": "none"
        },
        "overrides": [
         {
          "matcher": {
           "id": "byFrameRefID",
           "options": "B"
          },
          "properties": [
           {
            "id": "custom.lineStyle",
            "value": {
             "dash": [
              10,
              10
             ],
             "fill": "dash"
            }
           },
           {
            "id": "custom.fillOpacity",
            "value": 0
           },
           {
            "id": "custom.stacking",
            "value": {
             "group": "A",
             "mode": "none"
            }
           }
          ]
         }
        ]
       },
       "gridPos": {
        "h": 8,
        "w": 8,
        "x": 16,
        "y": 22
       },
       "id": 14,
       "links": [],
       "options": {
        "legend": {
         "calcs": [],
         "displayMode": "list",
         "placement": "bottom",
         "showLegend": true
        },
        "tooltip": {
         "mode": "multi",
         "sort": "desc"
        }
       },
       "pluginVersion": "10.0.0",
       "targets": [
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "max by (cluster, node, gpu, uuid) (gputally_gpu_slices_allocated{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`})",
         "format": "time_series",
         "instant": false,
         "legendFormat": "GPU {{gpu}} allocated",
         "range": true,
         "refId": "A"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "max by (cluster, node, gpu, uuid) (gputally_gpu_slices_offered{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`})",
         "format": "time_series",
         "instant": false,
         "legendFormat": "GPU {{gpu}} offered",
         "range": true,
         "refId": "B"
        }
       ],
       "title": "Slices by card",
       "transformations": [],
       "transparent": false,
       "type": "timeseries"
      },
      {
       "collapsed": false,
       "gridPos": {
        "h": 1,
        "w": 24,
        "x": 0,
        "y": 30
       },
       "id": 15,
       "panels": [],
       "title": "Other nodes",
       "type": "row"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "${datasource}"
       },
       "description": "The 100 in the cluster that have a container nearest its memory limit.",
       "fieldConfig": {
        "defaults": {
         "custom": {
          "align": "auto",
          "filterable": true
         },
         "links": [],
         "mappings": [],
         "noValue": "-",
         "thresholds": {
          "mode": "absolute",
          "steps": [
           {
            "color": "text",
            "value": null
           }
          ]
         },
         "unit": "string"
        },
        "overrides": [
         {
          "matcher": {
           "id": "byName",
           "options": "Value #A"
          },
          "properties": [
           {
            "id": "displayName",
            "value": "Shared cards"
           },
           {
            "id": "unit",
            "value": "none"
           }
          ]
         },
         {
          "matcher": {
           "id": "byName",
           "options": "Value #B"
          },
          "properties": [
           {
            "id": "displayName",
            "value": "Nearest its limit"
           },
           {
            "id": "unit",
            "value": "percentunit"
           }
          ]
         },
         {
          "matcher": {
           "id": "byName",
           "options": "node"
          },
          "properties": [
           {
            "id": "links",
            "value": [
             {
              "title": "Shared GPUs",
              "url": "/d/gputally-shared?${datasource:queryparam}&${cluster:queryparam}&var-node=${__data.fields.node:percentencode}&${__url_time_range}"
             }
            ]
           }
          ]
         }
        ]
       },
       "gridPos": {
        "h": 8,
        "w": 24,
        "x": 0,
        "y": 31
       },
       "id": 16,
       "links": [],
       "options": {
        "showHeader": true,
        "sortBy": [
         {
          "desc": true,
          "displayName": "Nearest its limit"
         }
        ]
       },
       "pluginVersion": "10.0.0",
       "targets": [
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "(sum by (cluster, node) (cluster:gputally_gpu_shared:node_count{cluster=~`${cluster:regex}`})) and on (cluster, node) (topk by (cluster) (100, max by (cluster, node) (cluster:gputally_container_memory_limit_used:node_max{cluster=~`${cluster:regex}`}) or -sum by (cluster, node) (cluster:gputally_gpu_shared:node_count{cluster=~`${cluster:regex}`})))",
         "format": "table",
         "instant": true,
         "legendFormat": "",
         "range": false,
         "refId": "A"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "(max by (cluster, node) (cluster:gputally_container_memory_limit_used:node_max{cluster=~`${cluster:regex}`})) and on (cluster, node) (topk by (cluster) (100, max by (cluster, node) (cluster:gputally_container_memory_limit_used:node_max{cluster=~`${cluster:regex}`}) or -sum by (cluster, node) (cluster:gputally_gpu_shared:node_count{cluster=~`${cluster:regex}`})))",
         "format": "table",
         "instant": true,
         "legendFormat": "",
         "range": false,
         "refId": "B"
        }
       ],
       "title": "Nodes with shared cards",
       "transformations": [
        {
         "id": "merge",
         "options": {}
        },
        {
         "id": "filterFieldsByName",
         "options": {
          "include": {
           "names": [
            "node",
            "Value #A",
            "Value #B"
           ]
          }
         }
        },
        {
         "id": "organize",
         "options": {
          "indexByName": {
           "Value #A": 1,
           "Value #B": 2,
           "node": 0
          }
         }
        }
       ],
       "transparent": false,
       "type": "table"
      },
      {
       "collapsed": true,
       "gridPos": {
        "h": 1,
        "w": 24,
        "x": 0,
        "y": 39
       },
       "id": 17,
       "panels": [
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "description": "Size is the instance's compute slices over the card's.",
         "fieldConfig": {
          "defaults": {
           "custom": {
            "align": "auto",
            "filterable": true
           },
           "links": [],
           "mappings": [],
           "noValue": "-",
           "thresholds": {
            "mode": "absolute",
            "steps": [
             {
              "color": "text",
              "value": null
             }
            ]
           },
           "unit": "string"
          },
          "overrides": [
           {
            "matcher": {
             "id": "byName",
             "options": "Value #C"
            },
            "properties": [
             {
              "id": "displayName",
              "value": "Size"
             },
             {
              "id": "unit",
              "value": "none"
             }
            ]
           },
           {
            "matcher": {
             "id": "byName",
             "options": "Value #D"
            },
            "properties": [
             {
              "id": "displayName",
              "value": "Memory"
             },
             {
              "id": "unit",
              "value": "bytes"
             }
            ]
           },
           {
            "matcher": {
             "id": "byName",
             "options": "Value #E"
            },
            "properties": [
             {
              "id": "displayName",
              "value": "Of"
             },
             {
              "id": "unit",
              "value": "bytes"
             }
            ]
           },
           {
            "matcher": {
             "id": "byName",
             "options": "Value #F"
            },
            "properties": [
             {
              "id": "displayName",
              "value": "SM activity"
             },
             {
              "id": "unit",
              "value": "percentunit"
             }
            ]
           },
           {
            "matcher": {
             "id": "byName",
             "options": "gpu"
            },
            "properties": [
             {
              "id": "links",
              "value": [
               {
                "title": "Node and card",
                "url": "/d/gputally-node?${datasource:queryparam}&${cluster:queryparam}&${node:queryparam}&var-gpu=${__data.fields.gpu:percentencode}&${__url_time_range}"
               }
              ]
             }
            ]
           }
          ]
         },
         "gridPos": {
          "h": 8,
          "w": 24,
          "x": 0,
          "y": 40
         },
         "id": 18,
         "links": [],
         "options": {
          "showHeader": true,
          "sortBy": []
         },
         "pluginVersion": "10.0.0",
         "targets": [
          {
           "datasource": {
            "type": "prometheus",
            "uid": "${datasource}"
           },
           "expr": "max by (cluster, node, gpu, uuid, gpu_instance, profile) (gputally_mig_info{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`})",
           "format": "table",
           "instant": true,
           "legendFormat": "",
           "range": false,
           "refId": "A"
          },
          {
           "datasource": {
            "type": "prometheus",
            "uid": "${datasource}"
           },
           "expr": "max by (cluster, node, gpu, uuid, gpu_instance, namespace, pod, container) (gputally_mig_container_info{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`})",
           "format": "table",
           "instant": true,
           "legendFormat": "",
           "range": false,
           "refId": "B"
          },
          {
           "datasource": {
            "type": "prometheus",
            "uid": "${datasource}"
           },
           "expr": "max by (cluster, node, gpu, uuid, gpu_instance) (gputally_mig_size_gpus{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`})",
           "format": "table",
           "instant": true,
           "legendFormat": "",
           "range": false,
           "refId": "C"
          },
          {
           "datasource": {
            "type": "prometheus",
            "uid": "${datasource}"
           },
           "expr": "max by (cluster, node, gpu, uuid, gpu_instance) (gputally_mig_memory_used_bytes{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`})",
           "format": "table",
           "instant": true,
           "legendFormat": "",
           "range": false,
           "refId": "D"
          },
          {
           "datasource": {
            "type": "prometheus",
            "uid": "${datasource}"
           },
           "expr": "max by (cluster, node, gpu, uuid, gpu_instance) (gputally_mig_memory_total_bytes{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`})",
           "format": "table",
           "instant": true,
           "legendFormat": "",
           "range": false,
           "refId": "E"
          },
          {
           "datasource": {
            "type": "prometheus",
            "uid": "${datasource}"
           },
           "expr": "max by (cluster, node, gpu, uuid, gpu_instance) (gputally_mig_sm_active_ratio{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`})",
           "format": "table",
           "instant": true,
           "legendFormat": "",
           "range": false,
           "refId": "F"
          }
         ],
         "title": "MIG instances",
         "transformations": [
          {
           "id": "merge",
           "options": {}
          },
          {
           "id": "filterFieldsByName",
           "options": {
            "include": {
             "names": [
              "gpu",
              "gpu_instance",
              "profile",
              "namespace",
              "pod",
              "container",
              "Value #C",
              "Value #D",
              "Value #E",
              "Value #F"
             ]
            }
           }
          },
          {
           "id": "organize",
           "options": {
            "indexByName": {
             "Value #C": 6,
             "Value #D": 7,
             "Value #E": 8,
             "Value #F": 9,
             "container": 5,
             "gpu": 0,
             "gpu_instance": 1,
             "namespace": 3,
             "pod": 4,
             "profile": 2
            }
           }
          }
         ],
         "transparent": false,
         "type": "table"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "description": "In use, of the instance's own.",
         "fieldConfig": {
          "defaults": {
           "color": {
            "mode": "palette-classic"
           },
           "custom": {
            "axisLabel": "",
            "axisPlacement": "auto",
            "axisSoftMin": 0,
            "barAlignment": 0,
            "drawStyle": "line",
            "fillOpacity": 0,
            "gradientMode": "none",
            "hideFrom": {
             "legend": false,
             "tooltip": false,
             "viz": false
            },
            "lineInterpolation": "linear",
            "lineWidth": 1,
            "pointSize": 5,
            "scaleDistribution": {
             "log": 2,
             "type": "linear"
            },
            "showPoints": "auto",
            "spanNulls": false,
            "stacking": {
             "group": "A",
             "mode": "none"
            },
            "thresholdsStyle": {
             "mode": "off"
            }
           },
           "links": [
            {
             "title": "Node and card",
             "url": "/d/gputally-node?${datasource:queryparam}&${cluster:queryparam}&var-node=${__field.labels.node:percentencode}&var-gpu=${__field.labels.gpu:percentencode}&${__url_time_range}"
            }
           ],
           "mappings": [],
           "noValue": "no data",
           "thresholds": {
            "mode": "absolute",
            "steps": [
             {
              "color": "text",
              "value": null
             }
            ]
           },
           "unit": "percentunit"
          },
          "overrides": []
         },
         "gridPos": {
          "h": 8,
          "w": 6,
          "x": 0,
          "y": 48
         },
         "id": 19,
         "links": [],
         "options": {
          "legend": {
           "calcs": [],
           "displayMode": "list",
           "placement": "bottom",
           "showLegend": true
          },
          "tooltip": {
           "mode": "multi",
           "sort": "desc"
          }
         },
         "pluginVersion": "10.0.0",
         "targets": [
          {
           "datasource": {
            "type": "prometheus",
            "uid": "${datasource}"
           },
           "expr": "(max by (cluster, node, gpu, uuid, gpu_instance) (gputally_mig_memory_used_bytes{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`})) / on (cluster, node, gpu, uuid, gpu_instance) ((max by (cluster, node, gpu, uuid, gpu_instance) (gputally_mig_memory_total_bytes{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`})) > 0)",
           "format": "time_series",
           "instant": false,
           "legendFormat": "GPU {{gpu}} instance {{gpu_instance}}",
           "range": true,
           "refId": "A"
          }
         ],
         "title": "MIG memory",
         "transformations": [],
         "transparent": false,
         "type": "timeseries"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "description": "Of the instance. Needs GPM, on Hopper and later.",
         "fieldConfig": {
          "defaults": {
           "color": {
            "mode": "palette-classic"
           },
           "custom": {
            "axisLabel": "",
            "axisPlacement": "auto",
            "axisSoftMin": 0,
            "barAlignment": 0,
            "drawStyle": "line",
            "fillOpacity": 0,
            "gradientMode": "none",
            "hideFrom": {
             "legend": false,
             "tooltip": false,
             "viz": false
            },
            "lineInterpolation": "linear",
            "lineWidth": 1,
            "pointSize": 5,
            "scaleDistribution": {
             "log": 2,
             "type": "linear"
            },
            "showPoints": "auto",
            "spanNulls": false,
            "stacking": {
             "group": "A",
             "mode": "none"
            },
            "thresholdsStyle": {
             "mode": "off"
            }
           },
           "links": [
            {
             "title": "Node and card",
             "url": "/d/gputally-node?${datasource:queryparam}&${cluster:queryparam}&var-node=${__field.labels.node:percentencode}&var-gpu=${__field.labels.gpu:percentencode}&${__url_time_range}"
            }
           ],
           "mappings": [],
           "noValue": "no data",
           "thresholds": {
            "mode": "absolute",
            "steps": [
             {
              "color": "text",
              "value": null
             }
            ]
           },
           "unit": "percentunit"
          },
          "overrides": []
         },
         "gridPos": {
          "h": 8,
          "w": 6,
          "x": 6,
          "y": 48
         },
         "id": 20,
         "links": [],
         "options": {
          "legend": {
           "calcs": [],
           "displayMode": "list",
           "placement": "bottom",
           "showLegend": true
          },
          "tooltip": {
           "mode": "multi",
           "sort": "desc"
          }
         },
         "pluginVersion": "10.0.0",
         "targets": [
          {
           "datasource": {
            "type": "prometheus",
            "uid": "${datasource}"
           },
           "expr": "max by (cluster, node, gpu, uuid, gpu_instance) (gputally_mig_graphics_engine_active_ratio{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`})",
           "format": "time_series",
           "instant": false,
           "legendFormat": "GPU {{gpu}} instance {{gpu_instance}} engine",
           "range": true,
           "refId": "A"
          },
          {
           "datasource": {
            "type": "prometheus",
            "uid": "${datasource}"
           },
           "expr": "max by (cluster, node, gpu, uuid, gpu_instance) (gputally_mig_sm_active_ratio{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`})",
           "format": "time_series",
           "instant": false,
           "legendFormat": "GPU {{gpu}} instance {{gpu_instance}} SM",
           "range": true,
           "refId": "B"
          },
          {
           "datasource": {
            "type": "prometheus",
            "uid": "${datasource}"
           },
           "expr": "max by (cluster, node, gpu, uuid, gpu_instance) (gputally_mig_sm_occupancy_ratio{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`})",
           "format": "time_series",
           "instant": false,
           "legendFormat": "GPU {{gpu}} instance {{gpu_instance}} occupancy",
           "range": true,
           "refId": "C"
          }
         ],
         "title": "MIG compute",
         "transformations": [],
         "transparent": false,
         "type": "timeseries"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "description": "Of the instance. Needs GPM, on Hopper and later.",
         "fieldConfig": {
          "defaults": {
           "color": {
            "mode": "palette-classic"
           },
           "custom": {
            "axisLabel": "",
            "axisPlacement": "auto",
            "axisSoftMin": 0,
            "barAlignment": 0,
            "drawStyle": "line",
            "fillOpacity": 0,
            "gradientMode": "none",
            "hideFrom": {
             "legend": false,
             "tooltip": false,
             "viz": false
            },
            "lineInterpolation": "linear",
            "lineWidth": 1,
            "pointSize": 5,
            "scaleDistribution": {
             "log": 2,
             "type": "linear"
            },
            "showPoints": "auto",
            "spanNulls": false,
            "stacking": {
             "group": "A",
             "mode": "none"
            },
            "thresholdsStyle": {
             "mode": "off"
            }
           },
           "links": [
            {
             "title": "Node and card",
             "url": "/d/gputally-node?${datasource:queryparam}&${cluster:queryparam}&var-node=${__field.labels.node:percentencode}&var-gpu=${__field.labels.gpu:percentencode}&${__url_time_range}"
            }
           ],
           "mappings": [],
           "noValue": "no data",
           "thresholds": {
            "mode": "absolute",
            "steps": [
             {
              "color": "text",
              "value": null
             }
            ]
           },
           "unit": "percentunit"
          },
          "overrides": []
         },
         "gridPos": {
          "h": 8,
          "w": 6,
          "x": 12,
          "y": 48
         },
         "id": 21,
         "links": [],
         "options": {
          "legend": {
           "calcs": [],
           "displayMode": "list",
           "placement": "bottom",
           "showLegend": true
          },
          "tooltip": {
           "mode": "multi",
           "sort": "desc"
          }
         },
         "pluginVersion": "10.0.0",
         "targets": [
          {
           "datasource": {
            "type": "prometheus",
            "uid": "${datasource}"
           },
           "expr": "max by (cluster, node, gpu, uuid, gpu_instance) (gputally_mig_tensor_active_ratio{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`})",
           "format": "time_series",
           "instant": false,
           "legendFormat": "GPU {{gpu}} instance {{gpu_instance}} tensor",
           "range": true,
           "refId": "A"
          },
          {
           "datasource": {
            "type": "prometheus",
            "uid": "${datasource}"
           },
           "expr": "max by (cluster, node, gpu, uuid, gpu_instance) (gputally_mig_fp16_active_ratio{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`})",
           "format": "time_series",
           "instant": false,
           "legendFormat": "GPU {{gpu}} instance {{gpu_instance}} FP16",
           "range": true,
           "refId": "B"
          },
          {
           "datasource": {
            "type": "prometheus",
            "uid": "${datasource}"
           },
           "expr": "max by (cluster, node, gpu, uuid, gpu_instance) (gputally_mig_fp32_active_ratio{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`})",
           "format": "time_series",
           "instant": false,
           "legendFormat": "GPU {{gpu}} instance {{gpu_instance}} FP32",
           "range": true,
           "refId": "C"
          },
          {
           "datasource": {
            "type": "prometheus",
            "uid": "${datasource}"
           },
           "expr": "max by (cluster, node, gpu, uuid, gpu_instance) (gputally_mig_fp64_active_ratio{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`})",
           "format": "time_series",
           "instant": false,
           "legendFormat": "GPU {{gpu}} instance {{gpu_instance}} FP64",
           "range": true,
           "refId": "D"
          }
         ],
         "title": "MIG pipes",
         "transformations": [],
         "transparent": false,
         "type": "timeseries"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "description": "Of the instance. Needs GPM, on Hopper and later.",
         "fieldConfig": {
          "defaults": {
           "color": {
            "mode": "palette-classic"
           },
           "custom": {
            "axisLabel": "",
            "axisPlacement": "auto",
            "axisSoftMin": 0,
            "barAlignment": 0,
            "drawStyle": "line",
            "fillOpacity": 0,
            "gradientMode": "none",
            "hideFrom": {
             "legend": false,
             "tooltip": false,
             "viz": false
            },
            "lineInterpolation": "linear",
            "lineWidth": 1,
            "pointSize": 5,
            "scaleDistribution": {
             "log": 2,
             "type": "linear"
            },
            "showPoints": "auto",
            "spanNulls": false,
            "stacking": {
             "group": "A",
             "mode": "none"
            },
            "thresholdsStyle": {
             "mode": "off"
            }
           },
           "links": [
            {
             "title": "Node and card",
             "url": "/d/gputally-node?${datasource:queryparam}&${cluster:queryparam}&var-node=${__field.labels.node:percentencode}&var-gpu=${__field.labels.gpu:percentencode}&${__url_time_range}"
            }
           ],
           "mappings": [],
           "noValue": "no data",
           "thresholds": {
            "mode": "absolute",
            "steps": [
             {
              "color": "text",
              "value": null
             }
            ]
           },
           "unit": "percentunit"
          },
          "overrides": []
         },
         "gridPos": {
          "h": 8,
          "w": 6,
          "x": 18,
          "y": 48
         },
         "id": 22,
         "links": [],
         "options": {
          "legend": {
           "calcs": [],
           "displayMode": "list",
           "placement": "bottom",
           "showLegend": true
          },
          "tooltip": {
           "mode": "multi",
           "sort": "desc"
          }
         },
         "pluginVersion": "10.0.0",
         "targets": [
          {
           "datasource": {
            "type": "prometheus",
            "uid": "${datasource}"
           },
           "expr": "max by (cluster, node, gpu, uuid, gpu_instance) (gputally_mig_dram_active_ratio{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`})",
           "format": "time_series",
           "instant": false,
           "legendFormat": "GPU {{gpu}} instance {{gpu_instance}} DRAM",
           "range": true,
           "refId": "A"
          }
         ],
         "title": "MIG memory bandwidth",
         "transformations": [],
         "transparent": false,
         "type": "timeseries"
        }
       ],
       "title": "MIG instances",
       "type": "row"
      },
      {
       "collapsed": true,
       "gridPos": {
        "h": 1,
        "w": 24,
        "x": 0,
        "y": 40
       },
       "id": 23,
       "panels": [
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "description": "A guest that has not loaded its driver reports no use.",
         "fieldConfig": {
          "defaults": {
           "custom": {
            "align": "auto",
            "filterable": true
           },
           "links": [],
           "mappings": [],
           "noValue": "-",
           "thresholds": {
            "mode": "absolute",
            "steps": [
             {
              "color": "text",
              "value": null
             }
            ]
           },
           "unit": "string"
          },
          "overrides": [
           {
            "matcher": {
             "id": "byName",
             "options": "Value #B"
            },
            "properties": [
             {
              "id": "displayName",
              "value": "Memory"
             },
             {
              "id": "unit",
              "value": "bytes"
             }
            ]
           },
           {
            "matcher": {
             "id": "byName",
             "options": "Value #C"
            },
            "properties": [
             {
              "id": "displayName",
              "value": "Of"
             },
             {
              "id": "unit",
              "value": "bytes"
             }
            ]
           },
           {
            "matcher": {
             "id": "byName",
             "options": "Value #D"
            },
            "properties": [
             {
              "id": "displayName",
              "value": "Compute"
             },
             {
              "id": "unit",
              "value": "percentunit"
             }
            ]
           },
           {
            "matcher": {
             "id": "byName",
             "options": "Value #E"
            },
            "properties": [
             {
              "id": "displayName",
              "value": "Encoder"
             },
             {
              "id": "unit",
              "value": "percentunit"
             }
            ]
           },
           {
            "matcher": {
             "id": "byName",
             "options": "Value #F"
            },
            "properties": [
             {
              "id": "displayName",
              "value": "Decoder"
             },
             {
              "id": "unit",
              "value": "percentunit"
             }
            ]
           },
           {
            "matcher": {
             "id": "byName",
             "options": "Value #G"
            },
            "properties": [
             {
              "id": "displayName",
              "value": "Licensed"
             },
             {
              "id": "unit",
              "value": "none"
             },
             {
              "id": "custom.cellOptions",
              "value": {
               "type": "color-text"
              }
             },
             {
              "id": "color",
              "value": {
               "fixedColor": "text",
               "mode": "fixed"
              }
             },
             {
              "id": "mappings",
              "value": [
               {
                "options": {
                 "0": {
                  "color": "#D5381E",
                  "text": "no"
                 },
                 "1": {
                  "color": "#009E73",
                  "text": "yes"
                 }
                },
                "type": "value"
               }
              ]
             }
            ]
           },
           {
            "matcher": {
             "id": "byName",
             "options": "Value #H"
            },
            "properties": [
             {
              "id": "displayName",
              "value": "Licence ends"
             },
             {
              "id": "unit",
              "value": "dateTimeAsIso"
             }
            ]
           },
           {
            "matcher": {
             "id": "byName",
             "options": "gpu"
            },
            "properties": [
             {
              "id": "links",
              "value": [
               {
                "title": "Node and card",
                "url": "/d/gputally-node?${datasource:queryparam}&${cluster:queryparam}&${node:queryparam}&var-gpu=${__data.fields.gpu:percentencode}&${__url_time_range}"
               }
              ]
             }
            ]
           }
          ]
         },
         "gridPos": {
          "h": 8,
          "w": 24,
          "x": 0,
          "y": 41
         },
         "id": 24,
         "links": [],
         "options": {
          "showHeader": true,
          "sortBy": []
         },
         "pluginVersion": "10.0.0",
         "targets": [
          {
           "datasource": {
            "type": "prometheus",
            "uid": "${datasource}"
           },
           "expr": "max by (cluster, node, gpu, uuid, vgpu_uuid, vgpu_type, vm) (gputally_vgpu_info{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`})",
           "format": "table",
           "instant": true,
           "legendFormat": "",
           "range": false,
           "refId": "A"
          },
          {
           "datasource": {
            "type": "prometheus",
            "uid": "${datasource}"
           },
           "expr": "max by (cluster, node, gpu, uuid, vgpu_uuid) (gputally_vgpu_memory_used_bytes{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`})",
           "format": "table",
           "instant": true,
           "legendFormat": "",
           "range": false,
           "refId": "B"
          },
          {
           "datasource": {
            "type": "prometheus",
            "uid": "${datasource}"
           },
           "expr": "max by (cluster, node, gpu, uuid, vgpu_uuid) (gputally_vgpu_memory_total_bytes{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`})",
           "format": "table",
           "instant": true,
           "legendFormat": "",
           "range": false,
           "refId": "C"
          },
          {
           "datasource": {
            "type": "prometheus",
            "uid": "${datasource}"
           },
           "expr": "max by (cluster, node, gpu, uuid, vgpu_uuid) (gputally_vgpu_utilization_ratio{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`})",
           "format": "table",
           "instant": true,
           "legendFormat": "",
           "range": false,
           "refId": "D"
          },
          {
           "datasource": {
            "type": "prometheus",
            "uid": "${datasource}"
           },
           "expr": "max by (cluster, node, gpu, uuid, vgpu_uuid) (gputally_vgpu_encoder_utilization_ratio{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`})",
           "format": "table",
           "instant": true,
           "legendFormat": "",
           "range": false,
           "refId": "E"
          },
          {
           "datasource": {
            "type": "prometheus",
            "uid": "${datasource}"
           },
           "expr": "max by (cluster, node, gpu, uuid, vgpu_uuid) (gputally_vgpu_decoder_utilization_ratio{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`})",
           "format": "table",
           "instant": true,
           "legendFormat": "",
           "range": false,
           "refId": "F"
          },
          {
           "datasource": {
            "type": "prometheus",
            "uid": "${datasource}"
           },
           "expr": "max by (cluster, node, gpu, uuid, vgpu_uuid) (gputally_vgpu_licensed{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`})",
           "format": "table",
           "instant": true,
           "legendFormat": "",
           "range": false,
           "refId": "G"
          },
          {
           "datasource": {
            "type": "prometheus",
            "uid": "${datasource}"
           },
           "expr": "(max by (cluster, node, gpu, uuid, vgpu_uuid) (gputally_vgpu_license_expiry_timestamp_seconds{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`})) * 1000",
           "format": "table",
           "instant": true,
           "legendFormat": "",
           "range": false,
           "refId": "H"
          }
         ],
         "title": "vGPU instances",
         "transformations": [
          {
           "id": "merge",
           "options": {}
          },
          {
           "id": "filterFieldsByName",
           "options": {
            "include": {
             "names": [
              "gpu",
              "vm",
              "vgpu_type",
              "vgpu_uuid",
              "Value #B",
              "Value #C",
              "Value #D",
              "Value #E",
              "Value #F",
              "Value #G",
              "Value #H"
             ]
            }
           }
          },
          {
           "id": "organize",
           "options": {
            "indexByName": {
             "Value #B": 4,
             "Value #C": 5,
             "Value #D": 6,
             "Value #E": 7,
             "Value #F": 8,
             "Value #G": 9,
             "Value #H": 10,
             "gpu": 0,
             "vgpu_type": 2,
             "vgpu_uuid": 3,
             "vm": 1
            }
           }
          }
         ],
         "transparent": false,
         "type": "table"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "description": "In use, of its type's.",
         "fieldConfig": {
          "defaults": {
           "color": {
            "mode": "palette-classic"
           },
           "custom": {
            "axisLabel": "",
            "axisPlacement": "auto",
            "axisSoftMin": 0,
            "barAlignment": 0,
            "drawStyle": "line",
            "fillOpacity": 0,
            "gradientMode": "none",
            "hideFrom": {
             "legend": false,
             "tooltip": false,
             "viz": false
            },
            "lineInterpolation": "linear",
            "lineWidth": 1,
            "pointSize": 5,
            "scaleDistribution": {
             "log": 2,
             "type": "linear"
            },
            "showPoints": "auto",
            "spanNulls": false,
            "stacking": {
             "group": "A",
             "mode": "none"
            },
            "thresholdsStyle": {
             "mode": "off"
            }
           },
           "links": [],
           "mappings": [],
           "noValue": "no data",
           "thresholds": {
            "mode": "absolute",
            "steps": [
             {
              "color": "text",
              "value": null
             }
            ]
           },
           "unit": "percentunit"
          },
          "overrides": []
         },
         "gridPos": {
          "h": 8,
          "w": 12,
          "x": 0,
          "y": 49
         },
         "id": 25,
         "links": [],
         "options": {
          "legend": {
           "calcs": [],
           "displayMode": "list",
           "placement": "bottom",
           "showLegend": true
          },
          "tooltip": {
           "mode": "multi",
           "sort": "desc"
          }
         },
         "pluginVersion": "10.0.0",
         "targets": [
          {
           "datasource": {
            "type": "prometheus",
            "uid": "${datasource}"
           },
           "expr": "(max by (cluster, node, gpu, uuid, vgpu_uuid) (gputally_vgpu_memory_used_bytes{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`})) / on (cluster, node, gpu, uuid, vgpu_uuid) ((max by (cluster, node, gpu, uuid, vgpu_uuid) (gputally_vgpu_memory_total_bytes{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`})) > 0)",
           "format": "time_series",
           "instant": false,
           "legendFormat": "GPU {{gpu}} {{vgpu_uuid}}",
           "range": true,
           "refId": "A"
          }
         ],
         "title": "vGPU memory",
         "transformations": [],
         "transparent": false,
         "type": "timeseries"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "description": "Each instance's compute use.",
         "fieldConfig": {
          "defaults": {
           "color": {
            "mode": "palette-classic"
           },
           "custom": {
            "axisLabel": "",
            "axisPlacement": "auto",
            "axisSoftMin": 0,
            "barAlignment": 0,
            "drawStyle": "line",
            "fillOpacity": 0,
            "gradientMode": "none",
            "hideFrom": {
             "legend": false,
             "tooltip": false,
             "viz": false
            },
            "lineInterpolation": "linear",
            "lineWidth": 1,
            "pointSize": 5,
            "scaleDistribution": {
             "log": 2,
             "type": "linear"
            },
            "showPoints": "auto",
            "spanNulls": false,
            "stacking": {
             "group": "A",
             "mode": "none"
            },
            "thresholdsStyle": {
             "mode": "off"
            }
           },
           "links": [],
           "mappings": [],
           "noValue": "no data",
           "thresholds": {
            "mode": "absolute",
            "steps": [
             {
              "color": "text",
              "value": null
             }
            ]
           },
           "unit": "percentunit"
          },
          "overrides": []
         },
         "gridPos": {
          "h": 8,
          "w": 12,
          "x": 12,
          "y": 49
         },
         "id": 26,
         "links": [],
         "options": {
          "legend": {
           "calcs": [],
           "displayMode": "list",
           "placement": "bottom",
           "showLegend": true
          },
          "tooltip": {
           "mode": "multi",
           "sort": "desc"
          }
         },
         "pluginVersion": "10.0.0",
         "targets": [
          {
           "datasource": {
            "type": "prometheus",
            "uid": "${datasource}"
           },
           "expr": "max by (cluster, node, gpu, uuid, vgpu_uuid) (gputally_vgpu_utilization_ratio{job=\"gputally-exporter\", cluster=~`${cluster:regex}`, node=~`${node:regex}`})",
           "format": "time_series",
           "instant": false,
           "legendFormat": "GPU {{gpu}} {{vgpu_uuid}}",
           "range": true,
           "refId": "A"
          }
         ],
         "title": "vGPU compute",
         "transformations": [],
         "transparent": false,
         "type": "timeseries"
        }
       ],
       "title": "NVIDIA vGPU instances, on a hypervisor",
       "type": "row"
      }
     ],
     "refresh": "1m",
     "schemaVersion": 39,
     "tags": [
      "gputally"
     ],
     "templating": {
      "list": [
       {
        "hide": 0,
        "includeAll": false,
        "label": "Data source",
        "multi": false,
        "name": "datasource",
        "options": [],
        "query": "prometheus",
        "refresh": 1,
        "sort": 1,
        "type": "datasource"
       },
       {
        "datasource": {
         "type": "prometheus",
         "uid": "${datasource}"
        },
        "hide": 0,
        "includeAll": false,
        "label": "Cluster",
        "multi": false,
        "name": "cluster",
        "options": [],
        "query": "label_values(gputally_build_info, cluster)",
        "refresh": 2,
        "regex": "/^[^`]*$/",
        "sort": 3,
        "type": "query"
       },
       {
        "datasource": {
         "type": "prometheus",
         "uid": "${datasource}"
        },
        "hide": 0,
        "includeAll": false,
        "label": "Node",
        "multi": false,
        "name": "node",
        "options": [],
        "query": "label_values(cluster:gputally_gpu_shared:node_count{cluster=~`${cluster:regex}`}, node)",
        "refresh": 2,
        "regex": "/^[^`]*$/",
        "sort": 3,
        "type": "query"
       }
      ]
     },
     "time": {
      "from": "now-3h",
      "to": "now"
     },
     "timezone": "browser",
     "title": "gputally / Shared GPUs",
     "uid": "gputally-shared",
     "version": 0
    }
