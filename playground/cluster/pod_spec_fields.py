"""The fields of a Kubernetes pod spec (`k8s.io/api/core/v1`, 1.35) and their types.

A field is `name:type`, or just `name` for text. `[T]` is a list and `{T}` a map; a `port` is a number or text.
"""

FIELDS = {
    "PodSpec": """
        volumes:[Volume] initContainers:[Container] containers:[Container] ephemeralContainers:[Container] restartPolicy
        terminationGracePeriodSeconds:int64 activeDeadlineSeconds:int64 dnsPolicy nodeSelector:{text} serviceAccountName
        serviceAccount automountServiceAccountToken:bool nodeName hostNetwork:bool hostPID:bool hostIPC:bool
        shareProcessNamespace:bool securityContext:PodSecurityContext imagePullSecrets:[LocalObjectReference] hostname
        subdomain affinity:Affinity schedulerName tolerations:[Toleration] hostAliases:[HostAlias] priorityClassName
        priority:int32 dnsConfig:PodDNSConfig readinessGates:[PodReadinessGate] runtimeClassName enableServiceLinks:bool
        preemptionPolicy overhead:{quantity} topologySpreadConstraints:[TopologySpreadConstraint] setHostnameAsFQDN:bool
        os:LocalObjectReference hostUsers:bool schedulingGates:[LocalObjectReference] resourceClaims:[PodResourceClaim]
        resources:ResourceRequirements hostnameOverride workloadRef:WorkloadReference
    """,
    "Volume": """
        name hostPath:HostPathVolume emptyDir:EmptyDirVolume gcePersistentDisk:GCEPersistentDiskVolume
        awsElasticBlockStore:AWSElasticBlockStoreVolume gitRepo:GitRepoVolume secret:SecretVolume nfs:NFSVolume
        iscsi:ISCSIVolume glusterfs:GlusterfsVolume persistentVolumeClaim:PersistentVolumeClaimVolume rbd:RBDVolume
        flexVolume:FlexVolume cinder:CinderVolume cephfs:CephFSVolume flocker:FlockerVolume
        downwardAPI:DownwardAPIVolume fc:FCVolume azureFile:AzureFileVolume configMap:ConfigMapVolume
        vsphereVolume:VsphereVirtualDiskVolume quobyte:QuobyteVolume azureDisk:AzureDiskVolume
        photonPersistentDisk:PhotonPersistentDiskVolume projected:ProjectedVolume portworxVolume:PortworxVolume
        scaleIO:ScaleIOVolume storageos:StorageOSVolume csi:CSIVolume ephemeral:EphemeralVolume image:ImageVolume
    """,
    "HostPathVolume": "path type",
    "EmptyDirVolume": "medium sizeLimit:quantity",
    "GCEPersistentDiskVolume": "pdName fsType partition:int32 readOnly:bool",
    "AWSElasticBlockStoreVolume": "volumeID fsType partition:int32 readOnly:bool",
    "GitRepoVolume": "repository revision directory",
    "SecretVolume": "secretName items:[KeyToPath] defaultMode:int32 optional:bool",
    "KeyToPath": "key path mode:int32",
    "NFSVolume": "server path readOnly:bool",
    "ISCSIVolume": """
        targetPortal iqn lun:int32 iscsiInterface fsType readOnly:bool portals:[text] chapAuthDiscovery:bool
        chapAuthSession:bool secretRef:LocalObjectReference initiatorName
    """,
    "LocalObjectReference": "name",
    "GlusterfsVolume": "endpoints path readOnly:bool",
    "PersistentVolumeClaimVolume": "claimName readOnly:bool",
    "RBDVolume": "monitors:[text] image fsType pool user keyring secretRef:LocalObjectReference readOnly:bool",
    "FlexVolume": "driver fsType secretRef:LocalObjectReference readOnly:bool options:{text}",
    "CinderVolume": "volumeID fsType readOnly:bool secretRef:LocalObjectReference",
    "CephFSVolume": "monitors:[text] path user secretFile secretRef:LocalObjectReference readOnly:bool",
    "FlockerVolume": "datasetName datasetUUID",
    "DownwardAPIVolume": "items:[DownwardAPIVolumeFile] defaultMode:int32",
    "DownwardAPIVolumeFile": "path fieldRef:ObjectFieldSelector resourceFieldRef:ResourceFieldSelector mode:int32",
    "ObjectFieldSelector": "apiVersion fieldPath",
    "ResourceFieldSelector": "containerName resource divisor:quantity",
    "FCVolume": "targetWWNs:[text] lun:int32 fsType readOnly:bool wwids:[text]",
    "AzureFileVolume": "secretName shareName readOnly:bool",
    "ConfigMapVolume": "name items:[KeyToPath] defaultMode:int32 optional:bool",
    "VsphereVirtualDiskVolume": "volumePath fsType storagePolicyName storagePolicyID",
    "QuobyteVolume": "registry volume readOnly:bool user group tenant",
    "AzureDiskVolume": "diskName diskURI cachingMode fsType readOnly:bool kind",
    "PhotonPersistentDiskVolume": "pdID fsType",
    "ProjectedVolume": "sources:[VolumeProjection] defaultMode:int32",
    "VolumeProjection": """
        secret:SecretProjection downwardAPI:DownwardAPIProjection configMap:SecretProjection
        serviceAccountToken:ServiceAccountTokenProjection clusterTrustBundle:ClusterTrustBundleProjection
        podCertificate:PodCertificateProjection
    """,
    "SecretProjection": "name items:[KeyToPath] optional:bool",
    "DownwardAPIProjection": "items:[DownwardAPIVolumeFile]",
    "ServiceAccountTokenProjection": "audience expirationSeconds:int64 path",
    "ClusterTrustBundleProjection": "name signerName labelSelector:LabelSelector optional:bool path",
    "LabelSelector": "matchLabels:{text} matchExpressions:[LabelSelectorRequirement]",
    "LabelSelectorRequirement": "key operator values:[text]",
    "PodCertificateProjection": """
        signerName keyType maxExpirationSeconds:int32 credentialBundlePath keyPath certificateChainPath
        userAnnotations:{text}
    """,
    "PortworxVolume": "volumeID fsType readOnly:bool",
    "ScaleIOVolume": """
        gateway system secretRef:LocalObjectReference sslEnabled:bool protectionDomain storagePool storageMode
        volumeName fsType readOnly:bool
    """,
    "StorageOSVolume": "volumeName volumeNamespace fsType readOnly:bool secretRef:LocalObjectReference",
    "CSIVolume": "driver readOnly:bool fsType volumeAttributes:{text} nodePublishSecretRef:LocalObjectReference",
    "EphemeralVolume": "volumeClaimTemplate:PersistentVolumeClaimTemplate",
    "PersistentVolumeClaimTemplate": "metadata:ObjectMeta spec:PersistentVolumeClaimSpec",
    "ObjectMeta": """
        name generateName namespace selfLink uid resourceVersion generation:int64 creationTimestamp deletionTimestamp
        deletionGracePeriodSeconds:int64 labels:{text} annotations:{text} ownerReferences:[OwnerReference]
        finalizers:[text]
    """,
    "OwnerReference": "apiVersion kind name uid controller:bool blockOwnerDeletion:bool",
    "PersistentVolumeClaimSpec": """
        accessModes:[text] selector:LabelSelector resources:VolumeResourceRequirements volumeName storageClassName
        volumeMode dataSource:TypedLocalObjectReference dataSourceRef:TypedObjectReference volumeAttributesClassName
    """,
    "VolumeResourceRequirements": "limits:{quantity} requests:{quantity}",
    "TypedLocalObjectReference": "apiGroup kind name",
    "TypedObjectReference": "apiGroup kind name namespace",
    "ImageVolume": "reference pullPolicy",
    "Container": """
        name image command:[text] args:[text] workingDir ports:[ContainerPort] envFrom:[EnvFromSource] env:[EnvVar]
        resources:ResourceRequirements resizePolicy:[ContainerResizePolicy] restartPolicy
        restartPolicyRules:[ContainerRestartRule] volumeMounts:[VolumeMount] volumeDevices:[VolumeDevice]
        livenessProbe:Probe readinessProbe:Probe startupProbe:Probe lifecycle:Lifecycle terminationMessagePath
        terminationMessagePolicy imagePullPolicy securityContext:SecurityContext stdin:bool stdinOnce:bool tty:bool
    """,
    "ContainerPort": "name hostPort:int32 containerPort:int32 protocol hostIP",
    "EnvFromSource": "prefix configMapRef:ConfigMapEnvSource secretRef:ConfigMapEnvSource",
    "ConfigMapEnvSource": "name optional:bool",
    "EnvVar": "name value valueFrom:EnvVarSource",
    "EnvVarSource": """
        fieldRef:ObjectFieldSelector resourceFieldRef:ResourceFieldSelector configMapKeyRef:ConfigMapKeySelector
        secretKeyRef:ConfigMapKeySelector fileKeyRef:FileKeySelector
    """,
    "ConfigMapKeySelector": "name key optional:bool",
    "FileKeySelector": "volumeName path key optional:bool",
    "ResourceRequirements": "limits:{quantity} requests:{quantity} claims:[ResourceClaim]",
    "ResourceClaim": "name request",
    "ContainerResizePolicy": "resourceName restartPolicy",
    "ContainerRestartRule": "action exitCodes:ContainerRestartRuleOnExitCodes",
    "ContainerRestartRuleOnExitCodes": "operator values:[int32]",
    "VolumeMount": "name readOnly:bool recursiveReadOnly mountPath subPath mountPropagation subPathExpr",
    "VolumeDevice": "name devicePath",
    "Probe": """
        exec:ExecAction httpGet:HTTPGetAction tcpSocket:TCPSocketAction grpc:GRPCAction initialDelaySeconds:int32
        timeoutSeconds:int32 periodSeconds:int32 successThreshold:int32 failureThreshold:int32
        terminationGracePeriodSeconds:int64
    """,
    "ExecAction": "command:[text]",
    "HTTPGetAction": "path port:port host scheme httpHeaders:[HTTPHeader]",
    "HTTPHeader": "name value",
    "TCPSocketAction": "port:port host",
    "GRPCAction": "port:int32 service",
    "Lifecycle": "postStart:LifecycleHandler preStop:LifecycleHandler stopSignal",
    "LifecycleHandler": "exec:ExecAction httpGet:HTTPGetAction tcpSocket:TCPSocketAction sleep:SleepAction",
    "SleepAction": "seconds:int64",
    "SecurityContext": """
        capabilities:Capabilities privileged:bool seLinuxOptions:SELinuxOptions
        windowsOptions:WindowsSecurityContextOptions runAsUser:int64 runAsGroup:int64 runAsNonRoot:bool
        readOnlyRootFilesystem:bool allowPrivilegeEscalation:bool procMount seccompProfile:SeccompProfile
        appArmorProfile:SeccompProfile
    """,
    "Capabilities": "add:[text] drop:[text]",
    "SELinuxOptions": "user role type level",
    "WindowsSecurityContextOptions": "gmsaCredentialSpecName gmsaCredentialSpec runAsUserName hostProcess:bool",
    "SeccompProfile": "type localhostProfile",
    "PodSecurityContext": """
        seLinuxOptions:SELinuxOptions windowsOptions:WindowsSecurityContextOptions runAsUser:int64 runAsGroup:int64
        runAsNonRoot:bool supplementalGroups:[int64] supplementalGroupsPolicy fsGroup:int64 sysctls:[HTTPHeader]
        fsGroupChangePolicy seccompProfile:SeccompProfile appArmorProfile:SeccompProfile seLinuxChangePolicy
    """,
    "Affinity": "nodeAffinity:NodeAffinity podAffinity:PodAffinity podAntiAffinity:PodAffinity",
    "NodeAffinity": """
        requiredDuringSchedulingIgnoredDuringExecution:NodeSelector
        preferredDuringSchedulingIgnoredDuringExecution:[PreferredSchedulingTerm]
    """,
    "NodeSelector": "nodeSelectorTerms:[NodeSelectorTerm]",
    "NodeSelectorTerm": "matchExpressions:[LabelSelectorRequirement] matchFields:[LabelSelectorRequirement]",
    "PreferredSchedulingTerm": "weight:int32 preference:NodeSelectorTerm",
    "PodAffinity": """
        requiredDuringSchedulingIgnoredDuringExecution:[PodAffinityTerm]
        preferredDuringSchedulingIgnoredDuringExecution:[WeightedPodAffinityTerm]
    """,
    "PodAffinityTerm": """
        labelSelector:LabelSelector namespaces:[text] topologyKey namespaceSelector:LabelSelector matchLabelKeys:[text]
        mismatchLabelKeys:[text]
    """,
    "WeightedPodAffinityTerm": "weight:int32 podAffinityTerm:PodAffinityTerm",
    "Toleration": "key operator value effect tolerationSeconds:int64",
    "HostAlias": "ip hostnames:[text]",
    "PodDNSConfig": "nameservers:[text] searches:[text] options:[HTTPHeader]",
    "PodReadinessGate": "conditionType",
    "TopologySpreadConstraint": """
        maxSkew:int32 topologyKey whenUnsatisfiable labelSelector:LabelSelector minDomains:int32 nodeAffinityPolicy
        nodeTaintsPolicy matchLabelKeys:[text]
    """,
    "PodResourceClaim": "name resourceClaimName resourceClaimTemplateName",
    "WorkloadReference": "name podGroup podGroupReplicaKey",
}
